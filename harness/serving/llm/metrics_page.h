#pragma once

// What an engine tells of itself on its page for Prometheus.

#include <optional>
#include <string_view>

namespace ikbench::serving {

/// What the page does not have is absent, and never zero.
struct EngineState {
  /// Requests.
  std::optional<double> queued;
  std::optional<double> running;
  /// The fullest KV cache, from 0 to 1.
  std::optional<double> kv_usage;
  /// Running totals.
  std::optional<double> preemptions;
  std::optional<double> cached_tokens;
  /// With those that were cached.
  std::optional<double> prompt_tokens;
};

/// Knows the names of vLLM, SGLang, llama.cpp, TensorRT-LLM and TGI. Passes over any line that it
/// cannot read.
EngineState read_metrics_page(std::string_view text);

}  // namespace ikbench::serving
