#include "harness/types/verdict.h"

#include "harness/base/fields.h"

namespace ikbench {

std::string_view name_of(Verdict verdict) {
  return name_among(verdict, {"PASS", "FAIL", "UNPROVEN", "NOT RUN"});
}

std::string_view name_of(Status status) {
  return name_among(status, {"ok", "skipped", "error"});
}

std::string_view name_of(Statistic statistic) {
  return name_among(statistic, {"median", "mean", "min", "max", "p90", "p95", "p99", "p999"});
}

std::optional<double> tail_share_of(Statistic statistic) {
  switch (statistic) {
    case Statistic::P90: return 0.9;
    case Statistic::P95: return 0.95;
    case Statistic::P99: return 0.99;
    case Statistic::P999: return 0.999;
    default: return std::nullopt;
  }
}

std::string_view describe_end(Status status) {
  return status == Status::Skipped ? "was skipped" : "ended in error";
}

std::optional<Statistic> statistic_called(std::string_view name) {
  if (name == "p50") return Statistic::Median;
  for (const Statistic statistic : kStatistics) {
    if (name_of(statistic) == name) return statistic;
  }
  return std::nullopt;
}

}  // namespace ikbench
