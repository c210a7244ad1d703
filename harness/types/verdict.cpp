#include "harness/types/verdict.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

namespace ikbench {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 4> kVerdictNames{"PASS", "FAIL", "UNPROVEN", "NOT RUN"};
constexpr std::array<std::string_view, 3> kStatusNames{"ok", "skipped", "error"};
constexpr std::array<std::string_view, 6> kStatisticNames{"median", "mean", "min",
                                                          "max",    "p95",  "p99"};

template <typename Enum, std::size_t N>
Enum named(const std::array<std::string_view, N>& names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw std::runtime_error("unknown name '" + std::string(name) + "'");
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

std::string_view name_of(Verdict verdict) {
  return kVerdictNames.at(static_cast<std::size_t>(verdict));
}

std::string_view name_of(Status status) {
  return kStatusNames.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Statistic statistic) {
  return kStatisticNames.at(static_cast<std::size_t>(statistic));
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

Verdict verdict_named(std::string_view name) {
  return named<Verdict>(kVerdictNames, name);
}

Status status_named(std::string_view name) {
  return named<Status>(kStatusNames, name);
}

Statistic statistic_named(std::string_view name) {
  return named<Statistic>(kStatisticNames, name);
}

}  // namespace ikbench
