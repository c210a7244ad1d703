#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <deque>
#include <map>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/tensor_trace/parameters.h"
#include "harness/workloads/tensor_trace/rules.h"
#include "harness/workloads/tensor_trace/scan.h"

namespace ikbench {
namespace tensor_trace {
namespace {

constexpr std::ptrdiff_t kStepsShownBefore = 5;

namespace metric {
MetricSpec fewer(const char* name, const char* unit, const char* help, bool headline = false) {
  return {name, unit, Better::Lower, MetricKind::Exact, help, headline};
}
const MetricSpec anomalies = fewer(
    "anomalies", unit::kCount, "The steps with NaN, infinity, an explosion or a collapse.", true);
const MetricSpec critical =
    fewer("critical", unit::kCount, "Those with NaN or infinity. Any fails the check `finite`.");
const MetricSpec first_anomaly_layer{
    .name = "first_anomaly_layer", .unit = unit::kCount, .help = "The layer of the first anomaly."};
const MetricSpec steps{.name = "steps", .unit = unit::kCount, .help = "How many were looked at."};
const MetricSpec departures =
    fewer("departures", unit::kCount,
          "The steps that depart from the reference, or that only one side has.");
const MetricSpec first_departure_layer{
    .name = "first_departure_layer", .unit = unit::kCount, .help = "The layer of the first."};
const MetricSpec max_error =
    fewer("max_error", unit::kCount,
          "The largest difference between an element and the reference's.", true);
const MetricSpec max_relative_error =
    fewer("max_relative_error", unit::kRatio, "The largest as a share, as `tolerance` takes it.");
}  // namespace metric

struct Row {
  Step step;
  Anomaly anomaly = Anomaly::None;
  std::optional<Difference> difference;
};

std::vector<Row> trace(Dump dump, const std::optional<Dump>& reference, const Rules& rules) {
  // A name may come again, once in each layer or for each token.
  std::map<std::pair<std::string, std::optional<std::int64_t>>, std::deque<const Step*>> unmatched;
  if (reference) {
    for (const Step& step : reference->steps) {
      if (rules.selects(step)) unmatched[{step.tensor.name, step.layer}].push_back(&step);
    }
  }
  std::vector<Row> rows;
  std::optional<double> previous;
  for (Step& step : dump.steps) {
    if (!rules.selects(step)) {
      previous.reset();
      continue;
    }
    std::deque<const Step*>& twins = unmatched[{step.tensor.name, step.layer}];
    Row& row = rows.emplace_back(Row{std::move(step)});
    if (twins.empty()) {
      scan(row.step);
      if (reference) row.difference = {.mismatch = "the reference has no such step"};
    } else {
      row.difference = scan_against(row.step, *twins.front());
      twins.pop_front();
    }
    row.anomaly = rules.anomaly_in(row.step, previous);
    previous = row.step.statistics.magnitude;
  }
  if (rows.empty()) throw std::runtime_error("the dump has no step in those `layers`");
  for (const auto& [key, left] : unmatched) {
    for (const Step* step : left)
      rows.push_back({{step->tensor, step->layer},
                      Anomaly::None,
                      Difference{.mismatch = "only the reference has this step"}});
  }
  return rows;
}

std::string show(std::optional<double> number) {
  return number ? fmt::format("{:.6g}", *number) : "";
}

Reading layer_of(const std::vector<Row>& rows, std::vector<Row>::const_iterator first) {
  if (first == rows.end()) return Missing{"there is none"};
  if (!first->step.layer) return Missing{first->step.label() + " is outside the layers"};
  return Exact{static_cast<double>(*first->step.layer)};
}

Exact count_where(const std::vector<Row>& rows, const auto& holds) {
  return {static_cast<double>(std::ranges::count_if(rows, holds))};
}

void report_anomalies(const std::vector<Row>& rows, Result& result) {
  const auto is_odd = [](const Row& row) { return row.anomaly != Anomaly::None; };
  const auto is_critical = [](const Row& row) {
    return row.anomaly == Anomaly::NotANumber || row.anomaly == Anomaly::Infinity;
  };
  const auto first = std::ranges::find_if(rows, is_odd);
  result.metrics[metric::anomalies] = count_where(rows, is_odd);
  result.metrics[metric::critical] = count_where(rows, is_critical);
  result.metrics[metric::first_anomaly_layer] = layer_of(rows, first);
  const auto worst = std::ranges::find_if(rows, is_critical);
  result.checks.push_back(
      worst == rows.end() ? CheckResult{"finite", Verdict::Pass, "no step has NaN or infinity"}
                          : CheckResult{"finite", Verdict::Fail,
                                        fmt::format("{} first appears in {}",
                                                    name_of(worst->anomaly), worst->step.label())});
  if (first == rows.end()) return;
  std::vector<std::string> timeline;
  for (auto row = first - std::min(kStepsShownBefore, first - rows.begin()); row <= first; ++row)
    timeline.push_back(fmt::format("{} {}", shorten(row->step.tensor.name, 80),
                                   show(row->step.statistics.magnitude)));
  result.findings.push_back(
      fmt::format("the first anomaly is {} in {}; the largest magnitudes up to it: {}",
                  name_of(first->anomaly), first->step.label(), trim(join(timeline, " → "))));
}

std::string describe(const Difference& difference) {
  if (difference.mismatch) return *difference.mismatch;
  return fmt::format(
      "by up to {}, and by {} of {}", show(difference.largest),
      format_quantity(difference.relative, unit::kRatio),
      difference.row ? fmt::format("the scale of row {}", *difference.row) : "its scale");
}

void report_departures(const std::vector<Row>& rows, double tolerance, Result& result) {
  const auto departs = [&](const Row& row) {
    return row.difference->mismatch || row.difference->relative > tolerance;
  };
  const auto first = std::ranges::find_if(rows, departs);
  result.metrics[metric::departures] = count_where(rows, departs);
  result.metrics[metric::first_departure_layer] = layer_of(rows, first);
  if (first != rows.end()) {
    result.findings.push_back(fmt::format("{} is the first to depart from the reference: {}",
                                          first->step.label(), describe(*first->difference)));
  }
  double absolute = 0;
  double relative = 0;
  for (const Row& row : rows) {
    if (row.difference->mismatch) {
      result.metrics[metric::max_error] = result.metrics[metric::max_relative_error] = Missing{
          fmt::format("{} cannot be compared: {}", row.step.label(), *row.difference->mismatch)};
      return;
    }
    absolute = std::max(absolute, row.difference->largest);
    relative = std::max(relative, row.difference->relative);
  }
  result.metrics[metric::max_error] = Exact{absolute};
  result.metrics[metric::max_relative_error] = Exact{relative};
}

Artifact timeline_of(const std::vector<Row>& rows) {
  std::string table = "step,layer,shape,dtype,min,max,max_abs,mean,std,anomaly,error\n";
  const auto cell = [](std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == '"'; }, ' ');
    return printable(shorten(text, 200));
  };
  for (const auto& [step, anomaly, difference] : rows) {
    const Statistics& own = step.statistics;
    table += fmt::format(
        "{},{},{},{},{},{},{},{},{},{},{}\n", cell(step.tensor.name),
        step.layer ? std::to_string(*step.layer) : "", fmt::join(step.tensor.shape, "x"),
        cell(step.tensor.dtype), show(own.minimum), show(own.maximum), show(own.magnitude),
        show(own.mean), show(own.deviation), name_of(anomaly),
        difference ? cell(difference->mismatch.value_or(show(difference->largest))) : "");
  }
  return {"timeline.csv", std::move(table), "timeline"};
}

class TensorTrace final : public Workload {
 public:
  TensorTrace()
      : Workload(
            {.name = "tensor_trace",
             .summary = "Where a model's dumped activations go wrong, or depart from a reference",
             .mode = Mode::OneShot,
             .record_kind = "correctness",
             .claim_class = "derived",
             .parameters = {param::path, param::reference, param::layers, param::explosion,
                            param::collapse, param::overrides, param::tolerance},
             .metrics = {metric::anomalies, metric::critical, metric::first_anomaly_layer,
                         metric::steps, metric::departures, metric::first_departure_layer,
                         metric::max_error, metric::max_relative_error}}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    return Rules::validate(parameters);
  }

  Result measure(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    const Rules rules(parameters);
    Dump dump = open_dump(parameters[param::path]);
    std::optional<Dump> reference;
    if (const auto path = parameters[param::reference]) reference = open_dump(*path);
    Result result;
    result.metrics[metric::steps] = Exact{static_cast<double>(
        std::ranges::count_if(dump.steps, [&](const Step& step) { return rules.selects(step); }))};
    if (dump.passed_over > 0)
      result.limitations.push_back("it passed over " +
                                   count_of(dump.passed_over, "integer tensor"));
    if (reference && (dump.steps.front().file.empty() || reference->steps.front().file.empty()))
      result.limitations.emplace_back(
          "a JSON trace has no elements, so only statistics were compared");
    if (const auto layer = rules.layer_missing_from(dump))
      result.error = fmt::format("the dump has no step in layer {}, which `layers` names", *layer);
    const std::vector<Row> rows = trace(std::move(dump), reference, rules);
    const auto is_empty = [](const Row& row) {
      return !row.step.file.empty() && row.step.tensor.bytes == 0;
    };
    if (std::ranges::all_of(rows, is_empty))
      throw std::runtime_error("the dump's tensors are all empty");
    report_anomalies(rows, result);
    if (reference) {
      report_departures(rows, parameters[param::tolerance], result);
    } else {
      for (const MetricSpec& spec : {metric::departures, metric::first_departure_layer,
                                     metric::max_error, metric::max_relative_error})
        result.metrics[spec] = Missing{"there is no `reference`"};
    }
    result.artifacts.push_back(timeline_of(rows));
    return result;
  }
};

}  // namespace
}  // namespace tensor_trace

std::unique_ptr<Workload> make_tensor_trace_workload() {
  return std::make_unique<tensor_trace::TensorTrace>();
}

}  // namespace ikbench
