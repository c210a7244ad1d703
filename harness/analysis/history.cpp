#include "harness/analysis/history.h"

#include <fmt/format.h>
#include <ikbench/result.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "harness/analysis/hidden_groups.h"
#include "harness/analysis/verdicts.h"
#include "harness/base/json.h"
#include "harness/base/parallel.h"
#include "harness/base/text.h"
#include "harness/stats/steps.h"
#include "harness/types/service.h"

namespace ikbench::analysis {
namespace {

/// What could explain a step, by the words that name it.
using Setting = std::map<std::string, std::string>;

/// How far a step may be placed from its cause.
constexpr std::size_t kDoubt = 2;

Setting setting_of(const records::StoredRun& stored, const CaseReport& report) {
  Setting setting;
  const auto add = [&](const std::string& what, const Json& value, std::size_t longest = 60) {
    if (!value.is_null())
      setting[what] = shorten(value.is_string() ? as_text(value) : canonical_json(value), longest);
  };
  for (const MachineFact& fact : kMachineFacts) add(fact.words, lookup(stored.machine, fact.key));
  for (const auto& [key, what] : {std::pair("name", "the GPU"),
                                  {"count", "the number of GPUs"},
                                  {"driver", "the driver"},
                                  {"cuda", "CUDA"},
                                  {"clocks", "the clocks"}})
    add(what, lookup(report.identity, "gpu", key));
  add("the engine", lookup(report.identity, "engine", "version"));
  add("the model", lookup(report.identity, "model", "id"));
  add("the program's SHA-256", lookup(report.effective, "sha256"), 9);
  add("Python", lookup(report.effective, "python"));
  add("the module's SHA-256", lookup(report.effective, "module_sha256"), 9);
  add("the service's SHA-256", lookup(report.effective, kService, "sha256"), 9);
  for (const auto& [what, value] : members_of(lookup(report.effective, kConditions)))
    add(what, value);
  const auto figure = [&](const char* name) {
    return report.metric(name) != nullptr ? report.metric(name)->figure() : nullptr;
  };
  if (figure("link_gen") != nullptr && figure("link_width") != nullptr)
    add("the link",
        fmt::format("Gen{} x{}", figure("link_gen")->value, figure("link_width")->value));
  if (figure("throttled") != nullptr)
    add("throttling", figure("throttled")->value > 0 ? "on" : "off");
  return setting;
}

std::vector<std::string> differences(const Setting& then, const Setting& now) {
  const auto in = [](const Setting& setting, const std::string& what) {
    return setting.contains(what) ? setting.at(what) : "not known";
  };
  Setting either = then;
  either.insert(now.begin(), now.end());
  std::vector<std::string> found;
  for (const auto& [what, value] : either) note(found, what, in(then, what), in(now, what));
  return found;
}

class Tracer {
 public:
  Tracer(const HistoryRules& rules, const KnownParameters& known) : rules_(rules), known_(known) {}

  void add(const records::StoredRun& stored) {
    const JudgedRun& run = stored.run;
    if (rules_.visit) rules_.visit(run);
    history_.runs.push_back({*run.id, run.ended, run.revision});
    history_.limitations.insert(run.limitations.begin(), run.limitations.end());
    const std::string node = run.labels.contains(kNodeAxis) ? run.labels.at(kNodeAxis) : "";
    const Gated gated = gated_in(stored.plan);
    newest_[node] = history_.runs.size() - 1;
    for (const CaseReport& report : run.cases) {
      if (report.status != Status::Ok || (rules_.takes_case && !rules_.takes_case(report.id)))
        continue;
      const Setting* setting = &*settings_.insert(setting_of(stored, report)).first;
      const PlannedCase& planned = stored.plan.cases[report.index];
      const std::uint64_t print = fingerprint(stored.plan, planned, known_);
      const std::size_t group = groups_[node].place(print, planned);
      for (const MetricReport& metric : report.metrics) {
        for (const auto& [statistic, figure] : metric.figures) {
          const std::string name = metric_key(metric.name, statistic);
          const bool is_limit =
              std::ranges::count(report.metrics, metric.name, &MetricReport::limit) > 0;
          const bool is_main =
              (&metric == report.main_metric() && statistic == Statistic::Median) ||
              (!is_limit && gated.contains({report.benchmark, metric.name, statistic}));
          if (rules_.metrics.empty() ? !is_main : std::ranges::count(rules_.metrics, name) == 0)
            continue;
          const auto [place, is_new] =
              places_.try_emplace({node, print, group, name}, history_.trends.size());
          if (is_new) {
            history_.trends.push_back({node, report.id, name, metric.unit, metric.better});
            surroundings_.emplace_back();
          }
          history_.trends[place->second].points.push_back(
              {history_.runs.size() - 1, figure, *report.evidence_id});
          surroundings_[place->second].push_back(setting);
        }
      }
    }
  }

  void add_fault(std::string fault) { history_.faults.push_back(std::move(fault)); }

  History finish() && {
    for (std::size_t i = 0; i < history_.trends.size(); ++i)
      find_steps(history_.trends[i], surroundings_[i]);
    std::ranges::stable_partition(history_.trends, [](const Trend& trend) {
      return !trend.steps.empty() || trend.departure;
    });
    return std::move(history_);
  }

 private:
  void find_steps(Trend& trend, const std::vector<const Setting*>& settings) const {
    const auto values = list_of(trend.points, [](auto& point) { return point.figure.value; });
    const stats::Shape shape = stats::shape_of(values, rules_.tolerance);
    const bool is_current = trend.points.back().run == newest_.at(trend.node);
    const stats::Shape earlier =
        shape.steps.empty() ? shape
                            : stats::shape_of({values.begin(), values.end() - 1}, rules_.tolerance);
    for (const std::size_t spike : shape.spikes) trend.points[spike].is_spike = true;
    for (const auto& [index, before, after] : shape.steps) {
      std::vector<std::string> changes = differences(*settings[index - 1], *settings[index]);
      if (changes.empty()) {
        changes = differences(*settings[index - 1 - kDoubt], *settings[index + kDoubt]);
        for (std::string& change : changes) change += " (within two runs)";
      }
      const auto is_same = [at = index](const auto& known) {
        return known.index + kDoubt >= at && known.index <= at + kDoubt;
      };
      trend.steps.push_back({index, before, after, std::move(changes),
                             is_current && std::ranges::none_of(earlier.steps, is_same)});
    }
    std::size_t first = values.size();
    while (first > 1 && trend.points[first - 1].is_spike) --first;
    if (first < values.size())
      trend.departure = {first, values[first - 1], values.back(),
                         differences(*settings[first - 1], *settings[first])};
  }

  static_assert(kDoubt < stats::kShortestLevel);

  const HistoryRules& rules_;
  const KnownParameters& known_;
  History history_;
  /// By node.
  std::map<std::string, HiddenGroups> groups_;
  std::map<std::string, std::size_t> newest_;
  std::map<std::tuple<std::string, std::uint64_t, std::size_t, std::string>, std::size_t> places_;
  std::set<Setting> settings_;
  /// For each point of each trend.
  std::vector<std::vector<const Setting*>> surroundings_;
};

}  // namespace

History trace_history(const evidence::Archive& archive, const std::vector<evidence::Manifest>& runs,
                      const HistoryRules& rules, const KnownParameters& known) {
  Tracer tracer(rules, known);
  make_ahead(
      runs.size(),
      [&](std::size_t index) { return records::attempt_to_read_run(archive, runs[index].id); },
      [&](std::size_t index, records::ReadRun read) {
        if (read.stored) read.stored->run.ended = records::time_in(runs[index].measured);
        read.stored ? tracer.add(*read.stored) : tracer.add_fault(read.fault);
      });
  return std::move(tracer).finish();
}

}  // namespace ikbench::analysis
