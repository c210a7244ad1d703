#pragma once

// The bytes that decoding one stream reads for each token: the active weights, and the KV cache.

#include <optional>
#include <string>
#include <vector>

#include "harness/formats/model/architecture.h"

namespace ikbench::formats {

struct Footprint {
  /// Every tensor in the files.
  double weight_bytes = 0;
  /// Why the rest cannot be told.
  std::optional<std::string> obstacle;

  double active_weight_bytes = 0;
  double kv_bytes = 0;
  /// Why the true figure may be larger, which makes the roofline an upper bound.
  std::vector<std::string> doubts;
  /// The part of `active_weight_bytes` that is tables of positions, and masks.
  double constant_bytes = 0;

  double bytes_per_token() const { return active_weight_bytes + kv_bytes; }
};

/// `context` is in tokens, and `element` is the bytes of one number in the cache.
Footprint footprint_of(const ModelFiles& model, const Architecture& architecture, double context,
                       double element);

}  // namespace ikbench::formats
