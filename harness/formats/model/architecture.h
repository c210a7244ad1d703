#pragma once

// What a model's settings say of how it decodes, in one form for JSON files and GGUF.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "harness/formats/model/model_files.h"

namespace ikbench::formats {

struct Layer {
  enum class Kind : std::uint8_t {
    Full,
    Sliding,
    /// The model has a window, and does not say which layers use it.
    PerhapsSliding,
    /// It sees only the tokens since the last multiple of `chunk`.
    Chunked,
    /// The model has linear attention, and does not say which layers use it.
    PerhapsRecurrent,
    /// It has a state of fixed size in place of a cache.
    Recurrent,
    /// It reads the cache of an earlier layer.
    Sharing,
    Unknown
  };
  Kind kind = Kind::Full;
  /// The elements cached for each token, by the settings alone.
  std::optional<double> cache_width;
  /// The rows that the queries take of a fused QKV projection.
  std::optional<double> query_width;
  /// Beside its window, it caches one entry for every so many tokens.
  std::optional<double> compression;
  /// The share of its routed experts that a token uses.
  std::optional<double> expert_share;
};

struct Architecture {
  /// "llama", "qwen3_moe".
  std::string name;
  /// Why nothing can be said of its decoding.
  std::optional<std::string> obstacle;
  std::vector<Layer> layers;
  std::optional<double> longest_context;
  std::optional<double> window;
  std::optional<double> chunk;
  /// With sparse attention, the most tokens that a layer picks from its cache.
  std::optional<double> picked_tokens;
  /// The elements of each key by which it picks them.
  std::optional<double> index_width;
  /// The projections' rows are not the cache's width: the cache is compressed (MLA), or a quantiser
  /// has packed the rows.
  bool hides_cache_width = false;
  /// Its layers with a window also cache a compressed form of the whole context.
  bool compresses_context = false;
  /// A setting that is not understood, and seems to limit what attention sees.
  std::optional<std::string> local_setting;
  /// Likewise one that seems to make attention linear.
  std::optional<std::string> linear_setting;
  /// Likewise one that seems to run the layers several times for a token.
  std::optional<std::string> loop_setting;
  std::optional<double> experts;
  std::optional<double> active_experts;
  bool is_declared_untied = false;
};

Architecture architecture_of(const ModelFiles& model);

/// The type in which a quantised checkpoint asks for its KV cache to be kept: "fp8", "nvfp4".
std::optional<std::string> declared_cache_type(const ModelFiles& model);

/// For a record's `identity.model`: its id, revision, dtype and quant.
Json identity_of(const ModelFiles& model);

bool has_chat_template(const ModelFiles& model);

}  // namespace ikbench::formats
