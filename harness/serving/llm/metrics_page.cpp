#include "harness/serving/llm/metrics_page.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string>

#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

/// No count or share is larger, and sums of those that are smaller stay finite.
constexpr double kLargestSample = 1e18;

/// The samples of each name, over all their labels. Engines write ':' or '_' after their own name.
class Page {
 public:
  explicit Page(std::string_view text) {
    while (!text.empty()) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      take(trim(text.substr(0, end)));
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }

  /// Of the first name that is there. An engine that renames a metric has both for a while.
  std::optional<double> sum(std::initializer_list<const char*> names) const {
    const Totals* found = find(names);
    return found == nullptr ? std::nullopt : std::optional(found->sum);
  }
  std::optional<double> most(std::initializer_list<const char*> names) const {
    const Totals* found = find(names);
    return found == nullptr ? std::nullopt : std::optional(found->most);
  }

 private:
  struct Totals {
    double sum = 0;
    double most = 0;
  };

  void take(std::string_view line) {
    const std::size_t name_end = line.find_first_of("{ \t");
    if (line.starts_with('#') || name_end == line.npos) return;
    std::string name(line.substr(0, name_end));
    if (name.ends_with("_bucket")) return;
    std::ranges::replace(name, ':', '_');
    // A label's value may hold anything, but only numbers follow the last brace.
    const std::size_t brace = line.rfind('}');
    const std::string_view rest = trim(line.substr(brace == line.npos ? name_end : brace + 1));
    const auto value = parse_number<double>(rest.substr(0, rest.find_first_of(" \t")));
    if (!value || !(*value >= 0 && *value <= kLargestSample)) return;
    // With priorities, SGLang gives a gauge's total under an empty one, and then its parts.
    if (contains(line, "priority=\"\"") && !name.ends_with("_total"))
      totals_[name + " total"].sum += *value;
    Totals& totals = totals_[name];
    totals.sum += *value;
    totals.most = std::max(totals.most, *value);
  }

  const Totals* find(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = totals_.find(name); found != totals_.end()) return &found->second;
    }
    return nullptr;
  }

  std::map<std::string, Totals> totals_;
};

}  // namespace

EngineState read_metrics_page(std::string_view text) {
  const Page page(text);
  EngineState state{
      .queued = page.sum({"vllm_num_requests_waiting", "sglang_num_queue_reqs total",
                          "sglang_num_queue_reqs", "llamacpp_requests_deferred",
                          "trtllm_num_requests_waiting", "tgi_queue_size"}),
      .running = page.sum({"vllm_num_requests_running", "sglang_num_running_reqs total",
                           "sglang_num_running_reqs", "llamacpp_requests_processing",
                           "trtllm_num_requests_running", "tgi_batch_current_size"}),
      .kv_usage =
          page.most({"vllm_kv_cache_usage_perc", "vllm_gpu_cache_usage_perc", "sglang_token_usage",
                     "llamacpp_kv_cache_usage_ratio", "trtllm_kv_cache_utilization"}),
      .preemptions =
          page.sum({"vllm_num_preemptions_total", "sglang_num_retracted_requests_total"}),
      .cached_tokens =
          page.sum({"vllm_prefix_cache_hits_total", "vllm_gpu_prefix_cache_hits_total",
                    "sglang_cached_tokens_total", "llamacpp_prompt_tokens_cached_total",
                    "trtllm_prompt_cached_tokens_total"}),
      .prompt_tokens =
          page.sum({"vllm_prefix_cache_queries_total", "vllm_gpu_prefix_cache_queries_total",
                    "sglang_prompt_tokens_total", "trtllm_prompt_tokens_total"})};
  // llama.cpp counts only the tokens that it had to compute.
  if (const auto computed = page.sum({"llamacpp_prompt_tokens_total"});
      computed && state.cached_tokens)
    state.prompt_tokens = *computed + *state.cached_tokens;
  return state;
}

}  // namespace ikbench::serving
