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

extern const std::span<const Key> kTopLevelKeys;
extern const std::span<const Key> kBenchmarkKeys;
extern const std::span<const Key> kServiceKeys;
extern const std::span<const Key> kGateKeys;
extern const std::span<const Key> kRegressionKeys;
extern const std::span<const Key> kOutlierKeys;
extern const std::span<const Key> kDerivedKeys;
extern const std::span<const Key> kRangeKeys;

/// Complains of each key of `map` that is unknown. `owner` is "a gate", say.
void check_keys(const Node& map, std::span<const Key> keys, std::string_view owner,
                Diagnostics& diagnostics);

/// The fix for an unknown key.
std::string suggest_key(const Node& key, const std::vector<std::string>& names);

}  // namespace ikbench::suite
