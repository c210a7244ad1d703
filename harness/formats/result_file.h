#pragma once

// The results that other benchmark tools write as JSON. The input is not trusted.

#include <ikbench/result.h>

#include "harness/types/verdict.h"

namespace ikbench::formats {

struct TimedCase {
  std::string name;
  Status status = Status::Ok;
  std::string reason;
  /// In seconds. A file may have only one figure of each, or no CPU time.
  Samples times;
  Samples cpu_times;
};

struct ResultFile {
  /// "gbench", "hyperfine" or "pytest".
  std::string tool;
  std::string cpu = "an unknown CPU";
  std::optional<std::int64_t> cpu_count;
  std::vector<TimedCase> cases;
};

/// Reads what Google Benchmark's --benchmark_out, hyperfine's --export-json or pytest-benchmark's
/// --benchmark-json wrote. Throws std::runtime_error, naming the cause.
ResultFile parse_result_file(std::string_view text);

}  // namespace ikbench::formats
