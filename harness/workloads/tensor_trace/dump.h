#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/formats/model/tensor_file.h"

namespace ikbench::tensor_trace {

/// The figures are of its finite elements, and absent if it has none or the dump does not say.
struct Statistics {
  std::optional<double> minimum;
  std::optional<double> maximum;
  std::optional<double> magnitude;
  std::optional<double> mean;
  std::optional<double> deviation;
  bool has_nan = false;
  bool has_infinity = false;
};

/// The output of one operation.
struct Step {
  formats::Tensor tensor;
  std::optional<std::int64_t> layer;
  /// Where its elements are. Empty if the dump has only its statistics.
  std::filesystem::path file;
  Statistics statistics;

  /// "layer 3 (model.layers.3.mlp)".
  std::string label() const;
};

struct Dump {
  std::vector<Step> steps;
  /// Tensors that hold no floating-point numbers, such as token ids.
  std::size_t passed_over = 0;
};

/// Safetensors, in one file or a folder, are put in the order of their layers; Doppler's JSON keeps
/// its own. Reads no elements. Throws std::runtime_error.
Dump open_dump(const std::filesystem::path& path);

}  // namespace ikbench::tensor_trace
