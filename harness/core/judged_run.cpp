#include "harness/core/judged_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace ikbench {
namespace {

/// What follows the digits of "24.9 GB/s".
std::string_view suffix_of(std::string_view quantity) {
  return quantity.substr(std::min(quantity.size(), quantity.find_first_not_of("0123456789.+-e")));
}

}  // namespace

const Figure* MetricReport::figure(Statistic statistic) const {
  const auto found = figures.find(statistic);
  return found == figures.end() ? nullptr : &found->second;
}

const MetricReport* CaseReport::metric(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &MetricReport::name);
  return found == metrics.end() ? nullptr : &*found;
}

std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 6> kNames{"PASS",     "FAIL",    "ERROR",
                                                   "UNPROVEN", "NOT RUN", "INTERRUPTED"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

std::string format_figure(const Figure& figure, std::string_view unit, int digits) {
  std::string value = format_quantity(figure.value, unit, digits);
  if (!figure.has_interval) return value;
  std::string low = figure.low ? format_quantity(*figure.low, unit, digits) : "?";
  std::string high = figure.high ? format_quantity(*figure.high, unit, digits) : "?";
  const std::string_view suffix = suffix_of(value);
  if ((!figure.low || suffix_of(low) == suffix) && (!figure.high || suffix_of(high) == suffix)) {
    if (figure.low) low.resize(low.size() - suffix.size());
    if (figure.high) high.resize(high.size() - suffix.size());
  }
  return fmt::format("{} [{}, {}]", value, low, high);
}

}  // namespace ikbench
