#pragma once

// What a model's settings say of how it decodes, in one form for config.json and GGUF.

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
    Unknown
  };
  Kind kind = Kind::Full;
  /// The elements cached for each token, by the settings alone.
  std::optional<double> cache_width;
};

struct Architecture {
  /// "llama", "qwen3_moe".
  std::string name;
  /// It is one that is known to read each of its weights once for a token.
  bool is_known = false;
  /// Why nothing can be said of its decoding.
  std::optional<std::string> obstacle;
  std::vector<Layer> layers;
  std::optional<double> longest_context;
  std::optional<double> window;
  std::optional<double> chunk;
  /// With sparse attention, the most tokens that a layer picks from its cache.
  std::optional<double> picked_tokens;
  /// Its cache is compressed (MLA), so the projections' shapes do not give its width.
  bool has_latent_cache = false;
  std::optional<double> experts;
  std::optional<double> active_experts;
  bool is_declared_untied = false;
};

Architecture architecture_of(const ModelFiles& model);

/// For a record's `identity.model`: its id, revision, dtype and quant.
Value identity_of(const ModelFiles& model);

bool has_chat_template(const ModelFiles& model);

}  // namespace ikbench::formats
