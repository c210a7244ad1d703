#include "harness/serving/llm/dialect.h"

namespace ikbench::serving {
namespace {

constexpr std::string_view kNoLimits =
    R"({"top_p": 1, "top_k": -1, "min_p": 0, "repetition_penalty": 1})";

/// Its front ends speak alike.
constexpr Dialect vllm(std::string_view name) {
  return {.name = name,
          .owner = name,
          .version_page = "/version",
          .version_key = "version",
          .tokenise_page = "/tokenize",
          .tokenise_key = "prompt",
          .has_ignore_eos = true,
          .has_min_tokens = true,
          .has_running_usage = true,
          .plain_sampling = kNoLimits};
}

constexpr Dialect kDialects[] = {
    {.name = "openai"},
    vllm("vllm"),
    vllm("vllm-frontend-rs"),
    {.name = "sglang",
     .owner = "sglang",
     .version_page = "/server_info",
     .version_key = "version",
     .older_version_page = "/get_server_info",
     .tokenise_page = "/tokenize",
     .tokenise_key = "prompt",
     .has_ignore_eos = true,
     .has_min_tokens = true,
     .has_running_usage = true,
     .plain_sampling = kNoLimits,
     .metrics_setting = "--enable-metrics"},
    {.name = "llama.cpp",
     .owner = "llamacpp",
     .version_page = "/props",
     .version_key = "build_info",
     .tokenise_page = "/tokenize",
     .tokenise_key = "content",
     .has_ignore_eos = true,
     .has_cache_prompt = true,
     .context_setting = "llama-server's `--ctx-size`, which its slots share",
     .plain_sampling = R"({"top_p": 1, "top_k": 0, "min_p": 0, "repeat_penalty": 1})",
     .metrics_setting = "--metrics"},
    {.name = "tensorrt-llm",
     .owner = "tensorrt_llm",
     .version_page = "/version",
     .version_key = "version",
     .tokenise_page = "/_internal/tokenize",
     .tokenise_key = "prompt",
     .has_ignore_eos = true,
     .has_min_tokens = true,
     .has_running_usage = true,
     .metrics_page = "/prometheus/metrics",
     .metrics_setting = "`return_perf_metrics` and `enable_iter_perf_stats`"},
    // Its models' owner is `nvidia`, as those of other servers are.
    {.name = "dynamo",
     .version_page = "/health",
     .telltale = "instances",
     .has_ignore_eos = true,
     .has_min_tokens = true},
    {.name = "tgi",
     .version_page = "/info",
     .version_key = "version",
     .telltale = "router",
     .tokenise_page = "/tokenize",
     .tokenise_key = "inputs",
     .context_setting = "TGI's `--max-input-tokens`"},
    {.name = "ollama",
     .version_page = "/api/version",
     .version_key = "version",
     .telltale = "version",
     .context_setting = "OLLAMA_CONTEXT_LENGTH, or the Modelfile's `num_ctx`",
     .truncation_setting = "the Modelfile's `top_k` or `min_p`"},
};

}  // namespace

std::span<const Dialect> dialects() {
  return kDialects;
}

}  // namespace ikbench::serving
