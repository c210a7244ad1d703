#pragma once

// The keys of the suite language. Validation and the schema both read these tables.

#include <span>
#include <string_view>

#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/node.h"

namespace ikbench::suite {

struct Key {
  std::string_view name;
  std::string_view help;
  /// Its JSON Schema.
  std::string_view schema;
};

std::span<const Key> top_level_keys();
std::span<const Key> benchmark_keys();
std::span<const Key> service_keys();
std::span<const Key> gate_keys();
std::span<const Key> regression_keys();
std::span<const Key> outlier_keys();
std::span<const Key> range_keys();

/// Complains of each key of `map` that is unknown. `owner` is "a gate", say.
void check_keys(const Node& map, std::span<const Key> keys, std::string_view owner,
                Diagnostics& diagnostics);

/// The fix for an unknown key.
std::string suggest_key(const Node& key, const std::vector<std::string>& names);

}  // namespace ikbench::suite
