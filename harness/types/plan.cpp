#include "harness/types/plan.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/types/service.h"

namespace ikbench {
namespace {

std::string encode_for_id(std::string_view text) {
  static const std::string special = [] {
    std::string all = "%/:\x7F";
    for (char control = 0; control < ' '; ++control) all += control;
    return all;
  }();
  return percent_encode(text, special);
}

}  // namespace

std::vector<Coordinate> axes_in(const std::string& id) {
  const std::vector<std::string> parts = split(id, '/');
  std::vector<Coordinate> axes = restore_axes(std::vector(parts.begin() + 1, parts.end()));
  for (auto& [name, value] : axes) {
    for (std::size_t at = 0; (at = value.find('%', at)) != value.npos; ++at)
      value.replace(at, 3, 1, static_cast<char>(std::stoi(value.substr(at + 1, 2), nullptr, 16)));
  }
  return axes;
}

Json store_axes(const std::vector<Coordinate>& axes) {
  return list_of(axes, [](const Coordinate& axis) { return axis.first + ":" + axis.second; });
}

std::vector<Coordinate> restore_axes(const Json& stored) {
  std::vector<Coordinate> axes;
  for (const std::string& axis : as_texts(stored)) {
    const std::size_t colon = axis.find(':');
    axes.emplace_back(axis.substr(0, colon), axis.substr(colon + 1));
  }
  return axes;
}

std::string case_id(const std::string& benchmark, const std::vector<Coordinate>& axes) {
  std::string id = encode_for_id(benchmark);
  for (const auto& [name, value] : axes)
    id.append("/").append(name).append(":").append(encode_for_id(value));
  return id;
}

const std::string& variant_of(const PlannedCase& planned) {
  return planned.axes.at(planned.axes.size() - 1).second;
}

bool are_variants(const PlannedCase& a, const PlannedCase& b) {
  return a.benchmark == b.benchmark && a.axes.size() == b.axes.size() && !a.axes.empty() &&
         std::equal(a.axes.begin(), a.axes.end() - 1, b.axes.begin());
}

Json Plan::parameters_of(const PlannedCase& planned) const {
  return overlay(benchmarks.at(planned.benchmark).settings.actual, planned.settings.actual);
}

Json Plan::shown_parameters_of(const PlannedCase& planned) const {
  return overlay(benchmarks.at(planned.benchmark).settings.shown, planned.settings.shown);
}

std::size_t Plan::gated_comparisons() const {
  std::size_t count = 0;
  for (const PlannedGate& gate : gates) count += gate.regression ? gate.groups.size() : 0;
  return count;
}

std::vector<MetricSpec> with_runner_metrics(std::vector<MetricSpec> metrics,
                                            const Sampling& sampling, const Json& parameters) {
  if (sampling.together && find_in(metrics, kCpuTime, &MetricSpec::name) == nullptr)
    metrics.push_back({kCpuTime, unit::kSeconds, Better::Lower, MetricKind::Sampled,
                       "The process's CPU time for one iteration."});
  if (!lookup(parameters, kService).is_null() &&
      find_in(metrics, kServiceStartup, &MetricSpec::name) == nullptr)
    metrics.push_back({kServiceStartup, unit::kSeconds, Better::Lower, MetricKind::Exact,
                       "From the service's start until it was ready."});
  return metrics;
}

}  // namespace ikbench
