#include "harness/scaffold/config_from_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/scaffold/yaml_text.h"

namespace ikbench::scaffold {
namespace {

/// The kernel and the driver keep a little of the memory, and not always the same.
constexpr double kMemorySlack = 0.02;

struct Limit {
  std::string benchmark;
  std::string where;
  std::string metric;
  std::string unit;
  const char* relation;
  double value;
  double slack;
};

/// Without the axes that a machine supplies, so that one gate holds for all its devices.
std::string where_of(const CaseReport& report, const Registry& registry) {
  const Workload* workload = registry.find(report.workload);
  std::vector<std::string> parts;
  for (const auto& [name, value] : report.axes) {
    const ParameterSpec* spec =
        workload != nullptr ? workload->declaration().parameter(name) : nullptr;
    if (spec == nullptr || !spec->discovered_from) parts.push_back(name + ": " + in_quotes(value));
  }
  return join(parts, ", ");
}

std::vector<Limit> limits_of(const CaseReport& report, double tolerance) {
  std::vector<Limit> limits;
  for (const MetricReport& metric : report.metrics) {
    const Figure* figure = metric.figure();
    if (figure == nullptr) continue;
    const auto add = [&](const char* relation, double value, double slack) {
      limits.push_back({report.benchmark, "", metric.name, metric.unit, relation, value, slack});
    };
    const std::vector<std::string> counts{"gpu_count", "cpu_count", "numa_nodes", "link_gen",
                                          "link_width"};
    if (report.workload == "environment") {
      if (metric.name == "memory") add(">=", figure->value, -kMemorySlack);
      if (std::ranges::count(counts, metric.name) > 0 && figure->value > 0)
        add(">=", figure->value, 0);
    } else if (&metric == report.main_metric() && metric.better == Better::Higher) {
      add(">=", figure->low.value_or(figure->value), -tolerance);
    } else if (&metric == report.main_metric()) {
      add("<=", figure->high.value_or(figure->value), tolerance);
    }
  }
  return limits;
}

/// To three digits, rounded the lenient way.
std::string spell_limit(const Limit& limit) {
  double value = limit.value * (1 + limit.slack);
  if (limit.slack != 0 && value > 0) {
    const double step = std::pow(10, std::floor(std::log10(value)) - 2);
    value = std::stod(fmt::format(
        "{:.3g}", step * (limit.slack < 0 ? std::floor(value / step) : std::ceil(value / step))));
  }
  if (limit.unit == unit::kFlops && value >= 1e9)
    return fmt::format("{:g}{}FLOP/s", value / (value >= 1e12 ? 1e12 : 1e9),
                       value >= 1e12 ? 'T' : 'G');
  return spell_quantity(value, dimension_of(limit.unit));
}

}  // namespace

std::string write_config(const records::StoredRun& stored, double tolerance,
                         const Registry& registry) {
  const JudgedRun& run = stored.run;
  if (run.outcome != Outcome::Pass && run.outcome != Outcome::Unproven)
    throw Mistake(fmt::format("that run ended as {}", name_of(run.outcome)),
                  "give a run of a machine that is known to be good");
  std::vector<Limit> limits;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
  for (const CaseReport& report : run.cases) {
    if (report.status != Status::Ok) continue;
    for (Limit& limit : limits_of(report, tolerance)) {
      limit.where = where_of(report, registry);
      const auto [place, is_new] =
          places.try_emplace({limit.benchmark, limit.where, limit.metric}, limits.size());
      if (is_new) limits.push_back(limit);
      double& worst = limits[place->second].value;
      worst =
          limit.relation[0] == '>' ? std::min(worst, limit.value) : std::max(worst, limit.value);
    }
  }
  if (limits.empty()) throw Mistake("that run measured nothing to set a limit on", "give another");
  std::string text = fmt::format(
      "# For the suite {}, beside any other --config and --set that this run had:\n#   {}\n#   {}\n"
      "# Each limit on speed is {:g}% beyond the worst of that machine's devices.\ngates:\n",
      printable(join(run.suites, ", ")), run.id.value_or(""), printable(run.machine),
      100 * tolerance);
  for (const Limit& limit : limits) {
    text += fmt::format("  - benchmark: {}\n{}    check: {} {} {}\n", in_quotes(limit.benchmark),
                        limit.where.empty() ? "" : "    where: {" + limit.where + "}\n",
                        limit.metric, limit.relation, spell_limit(limit));
  }
  return text;
}

}  // namespace ikbench::scaffold
