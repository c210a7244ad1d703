#pragma once

// What a tensor is for, going by the names that Transformers and llama.cpp give them.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace ikbench::formats {

struct TensorRole {
  enum class Use : std::uint8_t {
    /// A vision or audio tower, or a head that predicts further tokens.
    Idle,
    Embedding,
    /// A second table of which a token reads one row.
    Lookup,
    Output,
    RoutedExpert,
    KeyProjection,
    ValueProjection,
    /// Any other part of ordinary attention.
    Attention,
    /// Part of a layer with a state of fixed size, such as Mamba's.
    Recurrence,
    /// A table of positions or a mask, which a step may read little of.
    Constant,
    Other
  };
  Use use = Use::Other;
  std::optional<std::size_t> layer;
  /// What stands before the layer's number: "model.layers".
  std::string stack;
};

TensorRole role_of(const std::string& name);

}  // namespace ikbench::formats
