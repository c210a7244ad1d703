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
  return name_among(statistic, {"median", "mean", "min", "max", "p95", "p99"});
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
