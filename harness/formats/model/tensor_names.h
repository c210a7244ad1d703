#pragma once

// What a tensor is for, going by the names that Transformers, llama.cpp and the models'
// own code give them.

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
    /// Queries, keys and values in one matrix.
    FusedProjection,
    /// Any other part of ordinary attention.
    Attention,
    /// Part of a layer with a state of fixed size, such as Mamba's.
    Recurrence,
    /// Its own projection of the layer's input, so that K and V beside it are attention's.
    RecurrenceInput,
    /// Read in full, with neither a cache nor a state: an MLP, a router.
    Dense,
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
