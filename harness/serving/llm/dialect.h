#pragma once

// How the engines differ. No one request suits them all: TensorRT-LLM rejects fields that it does
// not know.

#include <span>
#include <string_view>

namespace ikbench::serving {

struct Dialect {
  std::string_view name;
  /// What /v1/models gives as a model's `owned_by`.
  std::string_view owner;
  /// A page of JSON, and its key that holds the version.
  std::string_view version_page;
  std::string_view version_key;
  std::string_view older_version_page;
  /// For an engine with no `owner`: a key that only its version page has.
  std::string_view telltale;
  /// A page that tokenises, and its key for the text.
  std::string_view tokenise_page;
  std::string_view tokenise_key;
  bool has_ignore_eos = false;
  bool has_min_tokens = false;
  /// Usage in every event, which tells how many tokens the first one held.
  bool has_running_usage = false;
  bool has_cache_prompt = false;
  /// What lets the server read a longer prompt.
  std::string_view context_setting = "the server's context length";
  /// JSON fields that turn off whatever a model's own defaults add to plain sampling.
  std::string_view plain_sampling = "{}";
  /// What narrows its sampling and is beyond the reach of any request, if it has such a setting.
  std::string_view truncation_setting;
  /// Its page for Prometheus, and what it must be started with to have one.
  std::string_view metrics_page = "/metrics";
  std::string_view metrics_setting;
};

/// The first is `openai`, which has only what every server accepts.
std::span<const Dialect> dialects();

}  // namespace ikbench::serving
