#include "harness/workloads/serve/level.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/quantity.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"

namespace ikbench::serve {
namespace {

/// At a load this much above capacity, the wait grows by this share of each second that passes.
constexpr double kMostGrowth = 0.05;
constexpr std::size_t kFewestForATrend = 20;
/// A server that batches takes a few lifetimes to fill, and only then starts to queue.
constexpr double kFewestLifetimes = 8;

template <typename Of>
double median_of(std::span<const Level::Request* const> requests, const Of& of) {
  std::vector<double> values;
  for (const Level::Request* request : requests) values.push_back(of(*request).count());
  return stats::median(std::move(values));
}

}  // namespace

void Level::add(const serving::Exchange& exchange, const Distribution& gaps) {
  Request& request = requests.emplace_back(Request{exchange});
  // By its end, so that requests which shared a batch share a window, and count as alike.
  const auto note = [&](const char* metric, double value) {
    distributions[metric].add(exchange.end, value);
  };
  note("send_lag", (exchange.sent - exchange.scheduled).count());
  if (!exchange.ok()) return;
  ++succeeded;
  note("ttft", exchange.ttft().count());
  note("e2e", exchange.e2e().count());
  if (exchange.first_answer)
    note("first_answer", (*exchange.first_answer - exchange.scheduled).count());
  if (const std::optional<Seconds> tpot = exchange.tpot()) {
    note("tpot", tpot->count());
    note("decode_rate", 1 / tpot->count());
  }
  distributions["itl"].merge(gaps);
  request.good = std::ranges::all_of(slo, [&](const serving::Objective& objective) {
    return objective.is_met_by(exchange, gaps);
  });
}

double Level::error_rate() const {
  return static_cast<double>(failed()) / static_cast<double>(requests.size());
}

Seconds Level::start() const {
  return std::ranges::min_element(requests, {}, &Request::sent)->sent;
}

Seconds Level::end() const {
  return std::ranges::max_element(requests, {}, &Request::end)->end;
}

Seconds Level::lifetime() const {
  Seconds sum{0};
  for (const Request& each : requests) sum += each.end - each.sent;
  return sum / static_cast<double>(requests.size());
}

bool Level::can_show_backlog() const {
  const Seconds last_due = std::ranges::max_element(requests, {}, &Request::scheduled)->scheduled;
  return succeeded >= kFewestForATrend && last_due >= kFewestLifetimes * lifetime();
}

Level Level::without_client_lag() const {
  Level level{.slo = slo, .load = load};
  for (Request request : requests) {
    request.scheduled += request.client_lag;
    level.add(request, {});
  }
  if (distributions.contains("itl")) level.distributions["itl"] = distributions.at("itl");
  return level;
}

std::vector<std::string> Level::misses() const {
  std::vector<std::string> misses;
  for (const serving::Objective& objective : slo) {
    const auto found = distributions.find(objective.metric);
    if (found == distributions.end() || found->second.count() == 0) {
      misses.push_back(fmt::format("{} (no request gave it)", objective.text));
      continue;
    }
    const double value = objective.value_in(found->second);
    if (objective.allows(value)) continue;
    misses.push_back(
        fmt::format("{} (it was {})", objective.text, format_quantity(value, objective.unit())));
  }
  return misses;
}

std::optional<std::string> Level::backlog() const {
  if (load.schedule.empty() || succeeded < kFewestForATrend) return std::nullopt;
  std::vector<const Request*> sorted;
  for (const Request& request : requests) {
    if (request.ok()) sorted.push_back(&request);
  }
  std::ranges::sort(sorted, {}, &Request::scheduled);
  // The first quarter met an idle server.
  const std::size_t quarter = sorted.size() / 4;
  const std::span early = std::span(sorted).subspan(quarter, quarter);
  const std::span late = std::span(sorted).last(quarter);
  const auto wait = [](const Request& each) { return each.ttft(); };
  const auto due = [](const Request& each) { return each.scheduled; };
  const double before = median_of(early, wait);
  const double later = median_of(late, wait);
  const Seconds between(median_of(late, due) - median_of(early, due));
  // By chance, n arrivals bunch by the time of sqrt(n) of them, and a queue comes and goes by about
  // the time that one request is served for.
  const double chance =
      std::min(between.count() / std::sqrt(2.0 * static_cast<double>(quarter)),
               median_of(late, [](const Request& each) { return each.e2e() - each.ttft(); }));
  if (later - before <= std::max(chance, kMostGrowth * between.count())) return std::nullopt;
  return fmt::format("the server fell ever further behind: the median ttft grew from {} to {}",
                     format_quantity(before, unit::kSeconds),
                     format_quantity(later, unit::kSeconds));
}

}  // namespace ikbench::serve
