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
  /// From the first row. A later turn of a session may have none.
  std::optional<Seconds> time;
  /// For a later turn, only those that it adds.
  std::int64_t prompt_tokens = 0;
  std::int64_t output_tokens = 0;
  /// Rows whose lists start alike have prompts that start alike.
  std::vector<std::uint64_t> blocks;
  /// Empty if the row names none.
  std::string model;
  /// For a later turn: the wait after the reply before it.
  std::optional<Seconds> delay;
  /// The other turns of the session that it begins.
  std::vector<TraceRow> later;
};

struct Trace {
  /// Either all have a time or, in a trace of sessions, none.
  std::vector<TraceRow> rows;
  /// What the file has and the replay will not, as sentences for the result.
  std::vector<std::string> notes;
  /// With the later turns.
  std::size_t requests = 0;
};

struct TraceOptions {
  std::size_t most_rows = 0;
  /// For times that are plain numbers.
  std::optional<Seconds> unit;
  /// For rows that have `hash_ids`.
  std::optional<std::int64_t> block_tokens;
  /// Whether the rows of one session make one conversation.
  bool by_turns = false;
};

/// Its times must not fall. Throws std::runtime_error, naming the line.
Trace read_trace(const std::string& path, const TraceOptions& options);

}  // namespace ikbench::formats
