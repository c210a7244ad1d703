#include "harness/serving/load/slo.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/mistake.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

constexpr const char* kDecodeRate = "decode_rate";

Statistic parse_statistic(const std::string& name) {
  if (const std::optional<Statistic> statistic = statistic_called(name)) return *statistic;
  std::vector<std::string> names;
  for (const Statistic statistic : kStatistics) names.emplace_back(name_of(statistic));
  throw Mistake(fmt::format("there is no statistic '{}'", shorten(name, 40)), suggest(name, names));
}

}  // namespace

double Objective::value_in(const Distribution& values) const {
  switch (statistic) {
    case Statistic::Mean: return values.mean();
    case Statistic::Min: return values.min();
    case Statistic::Max: return values.max();
    case Statistic::P95: return values.quantile(0.95);
    case Statistic::P99: return values.quantile(0.99);
    case Statistic::Median: break;
  }
  return values.quantile(0.5);
}

const char* Objective::unit() const {
  return metric == kDecodeRate ? unit::kRate : unit::kSeconds;
}

bool Objective::allows(double value) const {
  return value == limit ? !strict : (value > limit) == (metric == kDecodeRate);
}

bool Objective::is_met_by(const Exchange& exchange, const Distribution& gaps) const {
  if (metric == "ttft") return allows(exchange.ttft().count());
  if (metric == "e2e") return allows(exchange.e2e().count());
  if (metric == "itl") return gaps.count() == 0 || allows(value_in(gaps));
  const std::optional<Seconds> tpot = exchange.tpot();
  return !tpot || allows(metric == kDecodeRate ? 1 / tpot->count() : tpot->count());
}

Objective parse_objective(std::string_view text) {
  constexpr const char* kExample = "write it as in ttft.p95 <= 500ms";
  const std::size_t sign = text.find_first_of("<>");
  if (sign == std::string_view::npos)
    throw Mistake(fmt::format("'{}' sets no limit", shorten(text, 40)), kExample);
  const std::string left = to_lower(trim(text.substr(0, sign)));
  const std::size_t dot = left.find('.');
  Objective objective{.text = std::string(trim(text)),
                      .metric = left.substr(0, dot),
                      .strict = !text.substr(sign + 1).starts_with('=')};
  const std::vector<std::string> metrics{"ttft", "tpot", "itl", "e2e", kDecodeRate};
  if (std::ranges::find(metrics, objective.metric) == metrics.end()) {
    throw Mistake(fmt::format("an SLO limits what each request has, and '{}' is not that",
                              shorten(objective.metric, 40)),
                  suggest(objective.metric, metrics));
  }
  if (dot != std::string::npos) objective.statistic = parse_statistic(left.substr(dot + 1));
  const bool is_rate = objective.metric == kDecodeRate;
  if ((text[sign] == '>') != is_rate) {
    throw Mistake(
        fmt::format("this asks for {} to be {}", objective.metric, is_rate ? "low" : "high"),
        is_rate ? "write >=" : "write <=");
  }
  objective.limit =
      parse_quantity(trim(text.substr(sign + (objective.strict ? 1 : 2))), is_rate ? kRate : kTime)
          .value;
  return objective;
}

}  // namespace ikbench::serving
