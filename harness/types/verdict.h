#pragma once

#include <ikbench/result.h>

#include <optional>
#include <string>
#include <string_view>

namespace ikbench {

/// `Skipped` means that this machine lacks what the case needs.
enum class Status { Ok, Skipped, Error };

enum class Statistic { Median, Mean, Min, Max, P90, P95, P99, P999 };

inline constexpr Statistic kStatistics[] = {Statistic::Median, Statistic::Mean, Statistic::Min,
                                            Statistic::Max,    Statistic::P90,  Statistic::P95,
                                            Statistic::P99,    Statistic::P999};

/// 0.95 for P95. Nothing for a statistic that is no percentile of the tail.
std::optional<double> tail_share_of(Statistic statistic);

/// The names that records and reports use.
std::string_view name_of(Verdict verdict);
std::string_view name_of(Status status);
std::string_view name_of(Statistic statistic);

/// Of a case that is not ok: "was skipped", "ended in error".
std::string_view describe_end(Status status);

/// As people write it, which includes "p50".
std::optional<Statistic> statistic_called(std::string_view name);

/// What a gate's verdict does to the run.
struct Consequence {
  /// `severity: warn`: nothing.
  bool only_warns = false;
  /// `expect: fail`: FAIL counts as a pass, and PASS as a failure.
  bool expects_failure = false;
  /// The author's `reason`.
  std::string reason;
};

}  // namespace ikbench
