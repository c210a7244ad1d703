#include "harness/suite/expand/relative_gates.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/gates/outlier.h"
#include "harness/gates/regression.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"

namespace ikbench::suite {
namespace {

double read_share(const Node& node, const char* key) {
  const Quantity share = as_quantity(node, key, kPlain);
  if (!share.has_unit && share.value >= 1) {
    throw SuiteMistake(
        node, fmt::format("`{}: {}` would mean {:g}%", key, node.shown(), 100 * share.value),
        fmt::format("write {}%", node.shown()));
  }
  require_range(node, key, share.value, kPlain, 0, std::nullopt);
  return share.value;
}

double read_tolerance(const Node& node, const std::string& metric, Better better) {
  const double tolerance = read_share(node, "tolerance");
  if (better != Better::Higher || tolerance < 1) return tolerance;
  throw SuiteMistake(node, fmt::format("{} cannot fall by more than 100%", metric),
                     "write a tolerance that it could exceed");
}

std::string read_axis(const Node& node, const Expanded& expanded) {
  const std::string& name = as_name(node, "across");
  std::vector<std::string> names{kNodeAxis};
  for (const std::string& axis : expanded.axis_names()) names.push_back(axis);
  if (std::ranges::count(names, name) > 0) return name;
  throw SuiteMistake(node,
                     fmt::format("benchmark '{}' has no axis '{}'", expanded.benchmark.planned.name,
                                 shorten(name, 40)),
                     suggest(name, names));
}

/// What `parse` makes of a metric's name.
auto read_metric(const Node& metric, const gates::Measured& measured, const auto& parse) {
  try {
    return parse(as_name(metric, "metric"), measured);
  } catch (const gates::CheckMistake& mistake) {
    throw SuiteMistake(metric, mistake.what(), mistake.fix(), mistake.focus());
  }
}

}  // namespace

void read_outlier(Gate& gate, const Node& node, const Catalogue& catalogue,
                  Diagnostics& diagnostics) {
  constexpr const char* kExample = "{metric: bandwidth, across: device, tolerance: 10%}";
  as_entries(gate.check, "`outlier`", kExample);
  if (!diagnostics.attempt([&] { check_keys(node, kOutlierKeys, "`outlier`", diagnostics); }))
    return;
  const NodePtr metric = node.find("metric");
  const NodePtr across = node.find("across");
  const NodePtr tolerance = node.find("tolerance");
  if (!metric || !across || !tolerance)
    throw SuiteMistake(node, "`outlier` needs a `metric`, an `across` and a `tolerance`",
                       fmt::format("write it as in {}", kExample));
  const gates::Measured& measured = catalogue.measured[gate.sources.front()];
  const Operand operand = read_metric(*metric, measured, gates::parse_metric);
  const Better better =
      std::ranges::find(measured.metrics, operand.metric, &MetricSpec::name)->better;
  const Outlier outlier{operand.metric, operand.statistic, better,
                        read_axis(*across, catalogue.benchmarks[gate.sources.front()]),
                        read_tolerance(*tolerance, operand.metric, better)};
  gate.planned.text = gates::describe(outlier);
  gate.planned.outlier = outlier;
}

void read_regression(Gate& gate, const Node& node, const Catalogue& catalogue,
                     Diagnostics& diagnostics) {
  constexpr const char* kExample = "{metric: time, tolerance: 3%}";
  as_entries(gate.check, "`regression`", kExample);
  if (!diagnostics.attempt([&] { check_keys(node, kRegressionKeys, "`regression`", diagnostics); }))
    return;
  const NodePtr metric = node.find("metric");
  const NodePtr tolerance = node.find("tolerance");
  if (!metric || !tolerance) {
    throw SuiteMistake(node, "`regression` needs a `metric` and a `tolerance`",
                       fmt::format("write it as in {}", kExample));
  }

  Regression regression =
      read_metric(*metric, catalogue.measured[gate.sources.front()], gates::regression_of);
  regression.tolerance = read_tolerance(*tolerance, regression.metric, regression.better);
  const bool paired = !catalogue.benchmarks[gate.sources.front()].benchmark.variants.empty();
  if (paired &&
      (regression.statistic == Statistic::Mean || regression.statistic == Statistic::Max)) {
    throw SuiteMistake(
        *metric,
        fmt::format("variants are judged by their median block, which would miss the "
                    "rare values that move a {}",
                    name_of(regression.statistic)),
        "gate the median, .p95 or .p99");
  }
  if (const NodePtr noise = node.find("noise")) {
    regression.noise = read_share(*noise, "noise");
    if (paired) {
      diagnostics.warn(
          {*noise, "variants measure their own noise, so `noise` is not used", "remove it"});
    }
  }
  if (paired) gate.sources.push_back(gate.sources.front());
  gate.planned.text = gates::describe(regression);
  gate.planned.regression = std::move(regression);
}

void warn_if_undecidable(const Gate& gate, const Catalogue& catalogue, std::size_t comparisons,
                         Diagnostics& diagnostics) {
  const Expanded& expanded = catalogue.benchmarks[gate.sources.front()];
  const Benchmark& benchmark = expanded.benchmark;
  if (benchmark.variants.empty() || !gate.planned.uses_intervals) return;
  std::size_t blocks = gates::blocks_needed(comparisons);
  if (benchmark.workload->declaration().fresh_process)
    blocks *= operations_for_a_block(gate.planned.regression->statistic);
  for (const std::vector<Binding>& group : gate.planned.groups) {
    const PlannedCase& planned = expanded.cases[*group.front().front()];
    const Sampling& sampling = planned.sampling;
    const Seconds least = benchmark.workload->expected_duration(expanded.parameters_of(planned)) *
                          static_cast<double>(blocks * benchmark.variants.size());
    std::string fix;
    if (sampling.samples && std::cmp_less(*sampling.samples, blocks)) {
      fix = fmt::format("remove `samples`, or raise it to {}", blocks);
    } else if (!sampling.samples && sampling.budget && *sampling.budget < least) {
      fix = fmt::format("remove `budget`, or raise it past {}",
                        format_quantity(least.count(), unit::kSeconds));
    } else {
      continue;
    }
    diagnostics.warn({*gate.check,
                      fmt::format("this gate can never fail: that takes {}, and benchmark '{}' has "
                                  "room for fewer",
                                  count_of(blocks, "block"), benchmark.planned.name),
                      fix});
    return;
  }
}

}  // namespace ikbench::suite
