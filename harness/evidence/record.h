#pragma once

// The `inferencekit.evidence.v2` envelope.

#include <ikbench/json.h>
#include <ikbench/result.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::evidence {

using Timestamp = std::chrono::system_clock::time_point;

struct MetricRow {
  std::string name;
  std::optional<double> value;
  std::string unit;
  std::string stat;
  std::optional<std::uint64_t> n;
  /// Without it `ci95` is null. With it, an absent end is open.
  bool has_interval = false;
  std::optional<double> low;
  std::optional<double> high;
};

/// A record before it is redacted and given its id.
struct Draft {
  std::string kind;
  std::string claim_class;
  std::string summary;  ///< Cut to the format's length.
  Json identity;        ///< The known parts; the rest is written as null.
  Timestamp started;
  Timestamp ended;
  std::vector<MetricRow> metrics;
  std::vector<Artifact> artifacts;
  std::vector<std::string> missing;
  std::vector<std::string> limitations;
  Json data;
};

/// What every record of one invocation says about its maker.
struct Provenance {
  std::string tool_version;
  std::vector<std::string> arguments;  ///< Only their digest is stored.
};

}  // namespace ikbench::evidence
