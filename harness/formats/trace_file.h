#pragma once

// Traces of a service's requests: Mooncake's, Azure's, BurstGPT's and their like.

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::formats {

struct TraceRow {
  /// From the first row.
  Seconds time{0};
  std::int64_t prompt_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Rows whose lists start alike have prompts that start alike.
  std::vector<std::uint64_t> blocks;
};

struct Trace {
  std::vector<TraceRow> rows;
  /// What the file has and the replay will not, as sentences for the result.
  std::vector<std::string> notes;
};

struct TraceOptions {
  std::size_t most_rows = 0;
  /// For times that are plain numbers.
  std::optional<Seconds> unit;
  /// For rows that have `hash_ids`.
  std::optional<std::int64_t> block_tokens;
};

/// Its times must not fall. Throws std::runtime_error, naming the line.
Trace read_trace(const std::string& path, const TraceOptions& options);

}  // namespace ikbench::formats
