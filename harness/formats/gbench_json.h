#pragma once

// Reads the JSON that Google Benchmark writes with --benchmark_out. The input is not trusted.

#include <ikbench/json.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::formats {

inline constexpr std::size_t kLargestGbenchJson = 64 << 20;

struct GbenchCache {
  std::string type;  ///< "Data", "Instruction" or "Unified".
  std::int64_t level = 0;
  std::int64_t bytes = 0;
  bool operator==(const GbenchCache&) const = default;
};

/// Whatever the file does not say is absent.
struct GbenchContext {
  std::optional<std::int64_t> cpu_count;
  std::vector<GbenchCache> caches;
};

/// The means of one repetition's iterations.
struct GbenchRepetition {
  /// Seconds an iteration: finite and not negative. Under UseManualTime, `real_time` is that time.
  double real_time = 0;
  double cpu_time = 0;
  /// The user's counters, `bytes_per_second` and `items_per_second`. One that is not finite is NaN.
  std::map<std::string, double> counters;
};

struct GbenchBenchmark {
  /// As --benchmark_list_tests prints it, but see gbench_namesake.
  std::string name;
  /// Empty if and only if there is an `error` or it was `skipped`.
  std::vector<GbenchRepetition> repetitions;
  /// "median" or "mean" if the file holds only aggregates, and the one repetition is that one.
  std::string aggregate;
  /// From SkipWithError in any repetition, or why its times cannot be used.
  std::optional<std::string> error;
  /// From SkipWithMessage. Never set beside `error`.
  std::optional<std::string> skipped;
};

struct GbenchFile {
  GbenchContext context;
  /// In the order of their first rows. Complexity rows (BigO, RMS) are left out.
  std::vector<GbenchBenchmark> benchmarks;

  const GbenchBenchmark* find(std::string_view name) const;
};

/// Tells apart benchmarks that were registered under one name: NAME, NAME#2, NAME#3.
/// `earlier` counts those registered before.
std::string gbench_namesake(const std::string& name, std::size_t earlier);

/// Throws std::runtime_error, naming the cause, for anything but Google Benchmark's JSON of at most
/// kLargestGbenchJson bytes. Texts are valid UTF-8, but may hold control characters.
GbenchFile parse_gbench_json(std::string_view text);

/// Its two halves, for a file that another tool may have written.
Json parse_results_json(std::string_view text);
GbenchFile read_gbench_json(const Json& json);

}  // namespace ikbench::formats
