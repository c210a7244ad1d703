#include "harness/scaffold/model_suite.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "harness/base/text.h"
#include "harness/scaffold/yaml_text.h"

namespace ikbench::scaffold {
namespace {

struct Sizes {
  std::vector<long> prompts;
  std::vector<long> users;
  long output = 0;
  /// For the roofline.
  long context = 0;

  /// With room for the probes' prompts, and for a template's own tokens.
  long longest_request = 0;
};

Sizes sizes_for(const ModelSuite& suite) {
  const bool is_slow = suite.devices == 0 && !suite.is_remote;
  const auto room = static_cast<long>(std::min(suite.longest_context.value_or(2048), 1e9));
  Sizes sizes{.users = is_slow ? std::vector<long>{1, 4} : std::vector<long>{1, 8, 32},
              .output = std::min(is_slow ? 32L : 128L, room / 4)};
  const long longest = room - sizes.output - room / 16;
  for (const long length :
       is_slow ? std::vector<long>{128, 512} : std::vector<long>{128, 1024, 4096}) {
    if (length <= longest || sizes.prompts.empty())
      sizes.prompts.push_back(std::min(length, longest));
  }
  sizes.context = sizes.prompts.at(std::min<std::size_t>(1, sizes.prompts.size() - 1));
  sizes.longest_request = std::min(room, std::max(1024L, sizes.prompts.back() + 2 * sizes.output));
  return sizes;
}

std::string variables(const ModelSuite& suite, const Sizes& sizes) {
  const bool is_slow = suite.devices == 0 && !suite.is_remote;
  std::string text = "vars:\n";
  if (suite.path) text += fmt::format("  model: {}\n", in_quotes(*suite.path));
  if (suite.url) text += fmt::format("  url: {}\n", in_quotes(*suite.url));
  text += fmt::format("  # Your SLO. These are only a start: edit them.\n  ttft: {}\n  tpot: {}\n",
                      is_slow ? "60s" : "5s", is_slow ? "2s" : "200ms");
  if (suite.no_roofline) return text;
  // A small model spends most of a step outside its weights.
  text += fmt::format(
      "  floor: {} # Of the roofline. Raise it to just under what you measure.\n  context: {}\n",
      suite.bytes_per_token >= 2e9 ? "20%"
      : suite.fits_in_cache        ? "0.1%"
                                   : "2%",
      sizes.context);
  if (suite.devices > 0)
    text += fmt::format("  devices: {} # The GPUs that each hold a share of every layer.\n",
                        suite.devices);
  return text;
}

std::string server_command(const ModelSuite& suite, const Sizes& sizes) {
  if (suite.is_gguf) {
    return fmt::format(
        "llama-server --model ${{model}} --port ${{service.port}}\n        --parallel {} "
        "--ctx-size {} --gpu-layers {}",
        sizes.users.back(), sizes.users.back() * sizes.longest_request,
        suite.devices > 0 ? 999 : 0);
  }
  return fmt::format(
      "vllm serve ${{model}} --host 127.0.0.1 --port ${{service.port}}\n        --max-model-len "
      "{}{}{}",
      sizes.longest_request,
      // Left to itself it would halve them, and so read half the bytes that the roofline counts.
      suite.is_f32 ? " --dtype float32" : "",
      suite.devices > 1 ? fmt::format(" --tensor-parallel-size {}", suite.devices) : "");
}

std::string hardware_benchmarks(const ModelSuite& suite) {
  std::string text;
  if (suite.no_roofline) {
    text += fmt::format("  # There is no roofline: {}.\n\n", printable(*suite.no_roofline));
  } else {
    text += R"(  - name: weights # What one token reads.
    workload: model
    with: {path: "${model}", context: "${context}", kv_dtype: auto}

)";
    text += suite.devices > 0
                ? R"(  - name: memory # How fast that can be read, where the weights live.
    workload: device_memory
    with: {op: read}

)"
                : R"(  - name: memory # How fast that can be read, where the weights live.
    workload: memory
    with: {op: read, threads: all}

)";
  }
  if (suite.no_load_time)
    return text + (suite.path ? fmt::format("  # Load time is left out: {}.\n\n",
                                            printable(*suite.no_load_time))
                              : "");
  return text + R"(  - name: load # How long the weights take to read from the disk.
    workload: weights_load
    with: {path: "${model}"}

)";
}

std::string server_benchmarks(const ModelSuite& suite, const Sizes& sizes) {
  bool is_first = true;
  const auto service = [&]() -> std::string {
    if (suite.url) return "";
    if (!std::exchange(is_first, false)) return "    service: *server\n";
    return fmt::format("    service: &server\n      run: >-\n        {}\n      ready: /health\n",
                       server_command(suite, sizes));
  };
  std::string text;
  if (!suite.no_roofline) {
    text += "  - name: decode # One user, at the roofline's context.\n    workload: serve\n" +
            service() + "    with: {concurrency: 1, prompt_tokens: \"${context}\"}\n\n";
  }
  text += "  - name: grid\n    workload: serve\n" + service();
  text += fmt::format("    matrix:\n      prompt_tokens: [{}]\n      concurrency: [{}]\n\n",
                      fmt::join(sizes.prompts, ", "), fmt::join(sizes.users, ", "));
  return text +
         "  - name: integrity # Did the server do the work? Each probe counts as a gate.\n    "
         "workload: serve_integrity\n" +
         service() + "    with: {probes: [caching, token_count, output_length, sampling]}\n";
}

std::string gates(const ModelSuite& suite) {
  std::string text = "gates:\n";
  if (!suite.no_roofline) {
    const std::string share =
        fmt::format("decode_rate * weights.bytes_per_token / {}",
                    suite.devices > 0 ? "(${devices} * memory.bandwidth)" : "memory.bandwidth");
    text += fmt::format(
        "  - name: decode's share of the roofline\n    benchmark: decode\n    check: {} >= "
        "${{floor}}\n\n",
        share);
    text += suite.fits_in_cache
                ? "  # The model fits in the cache, so it may honestly beat the roofline.\n\n"
                : fmt::format(
                      "  - name: decode is under the roofline # Remove it for speculative "
                      "decoding.\n    benchmark: decode\n    check: {} <= 100%\n\n",
                      share);
  }
  return text + R"(  - name: the first token is prompt
    benchmark: grid
    check: ttft <= ${ttft}

  - name: the rest keep coming
    benchmark: grid
    check: tpot <= ${tpot}
)";
}

}  // namespace

std::string write_model_suite(const ModelSuite& suite) {
  const Sizes sizes = sizes_for(suite);
  std::string defaults = fmt::format("defaults:\n  with:\n    output_tokens: {}\n", sizes.output);
  if (suite.url) defaults += "    url: ${url}\n";
  if (suite.served_model)
    defaults += fmt::format("    model: {}\n", in_quotes(*suite.served_model));
  if (!suite.chats) defaults += "    api: completions # The model has no chat template.\n";
  return fmt::format("name: {}\n{}\n{}\nbenchmarks:\n{}{}\n{}", in_quotes(suite.name),
                     variables(suite, sizes), defaults, hardware_benchmarks(suite),
                     server_benchmarks(suite, sizes), gates(suite));
}

}  // namespace ikbench::scaffold
