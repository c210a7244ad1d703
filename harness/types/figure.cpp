#include "harness/types/figure.h"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/quantity.h"

namespace ikbench {
namespace {

/// What follows the digits of "24.9 GB/s".
std::string_view suffix_of(std::string_view quantity) {
  return quantity.substr(std::min(quantity.size(), quantity.find_first_not_of("0123456789.+-e")));
}

std::string percent(std::optional<double> change) {
  if (!change) return "?";
  if (std::isinf(*change)) return *change > 0 ? "+∞" : "-∞";
  return fmt::format("{:+.{}f}%", 100 * *change, std::abs(*change) < 1 ? 1 : 0);
}

}  // namespace

std::string metric_key(std::string_view metric, Statistic statistic) {
  if (statistic == Statistic::Median) return std::string(metric);
  return fmt::format("{}.{}", metric, name_of(statistic));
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

std::string format_change(const Figure& change) {
  if (!change.has_interval) return percent(change.value);
  return fmt::format("{} [{}, {}]", percent(change.value), percent(change.low),
                     percent(change.high));
}

}  // namespace ikbench
