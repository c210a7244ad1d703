#include "harness/suite/expand/outlier.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/gates/outlier.h"
#include "harness/suite/expand/regression.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"

namespace ikbench::suite {
namespace {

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

}  // namespace

void read_outlier(Gate& gate, const Node& node, const Catalogue& catalogue,
                  Diagnostics& diagnostics) {
  constexpr const char* kExample = "{metric: bandwidth, across: device, tolerance: 10%}";
  as_entries(gate.check, "`outlier`", kExample);
  if (!diagnostics.attempt([&] { check_keys(node, outlier_keys(), "`outlier`", diagnostics); }))
    return;
  const NodePtr metric = node.find("metric");
  const NodePtr across = node.find("across");
  const NodePtr tolerance = node.find("tolerance");
  if (!metric || !across || !tolerance)
    throw SuiteMistake(node, "`outlier` needs a `metric`, an `across` and a `tolerance`",
                       fmt::format("write it as in {}", kExample));
  const gates::Measured& measured = catalogue.measured[gate.sources.front()];
  Operand operand;
  try {
    operand = gates::parse_metric(as_name(*metric, "metric"), measured);
  } catch (const gates::CheckMistake& mistake) {
    throw SuiteMistake(*metric, mistake.what(), mistake.fix(), mistake.focus());
  }
  const Better better =
      std::ranges::find(measured.metrics, operand.metric, &MetricSpec::name)->better;
  const Outlier outlier{operand.metric, operand.statistic, better,
                        read_axis(*across, catalogue.benchmarks[gate.sources.front()]),
                        read_tolerance(*tolerance, operand.metric, better)};
  gate.planned.text = gates::describe(outlier);
  if (gate.planned.name.empty()) gate.planned.name = gate.planned.text;
  gate.planned.outlier = outlier;
}

}  // namespace ikbench::suite
