#pragma once

// Look-ups in a model's settings, whether they come from config.json, params.json or GGUF.

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "harness/formats/model/model_files.h"

namespace ikbench::formats {

/// Keys are given without GGUF's prefix, and without the section that holds the language model of a
/// multimodal config, such as `text_config`.
class ModelSettings {
 public:
  using Keys = std::initializer_list<const char*>;

  explicit ModelSettings(const ModelFiles& model);

  /// Throws std::runtime_error for a number or a flag in quotes, which would pass for one not
  /// given.
  const Json& operator[](const char* key) const;

  bool is_gguf() const { return !prefix_.empty(); }
  /// They are in the form of Mistral's params.json.
  bool is_params() const;

  std::string text(const char* key) const;

  /// The first of `keys` that is a count above zero. A list has one for each layer.
  std::optional<double> count(Keys keys, std::size_t layer = 0) const;

  /// A key of the language model that has one of `words` in it and none of `exceptions`, and whose
  /// value is not null, false, zero or an empty list.
  std::optional<std::string> key_with(Keys words, Keys exceptions) const;

 private:
  using Members = std::unordered_map<std::string_view, const Json*>;

  static Members members_of(const Json& map);
  static const Json& find(const Members& members, std::string_view key);

  const ModelFiles& model_;
  Members outer_;
  Members inner_;
  std::string prefix_;
};

}  // namespace ikbench::formats
