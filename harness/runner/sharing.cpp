#include "harness/runner/sharing.h"

#include <fmt/format.h>

#include "harness/stats/spread.h"

namespace ikbench::runner {
namespace {

/// Above this, work has several threads. One thread stays below 1, but for the clocks' error.
constexpr double kMostCpus = 1.2;
/// Below this in every sample, it mostly waits. A busy machine alone seldom takes away so much.
constexpr double kFewestCpus = 1.0 / 3;
constexpr double kBusy = 0.8;

/// How many CPUs each sample kept busy. None if the workload does not say.
Samples cpus_used_by(const RunningCase& variant) {
  const auto& metrics = variant.measurement.result.metrics;
  const auto samples_of = [&](const char* name) {
    return metrics.contains(name) ? std::get_if<Samples>(&metrics.at(name)) : nullptr;
  };
  const Samples* wall = samples_of("time");
  const Samples* cpu = samples_of(kCpuTime);
  if (wall == nullptr || cpu == nullptr || wall->size() != cpu->size()) return {};
  Samples used(cpu->size());
  std::ranges::transform(*cpu, *wall, used.begin(), std::divides());
  return used;
}

}  // namespace

std::optional<std::string> why_unfit_to_share(const RunningCase& variant) {
  const Samples used = cpus_used_by(variant);
  if (used.empty()) return std::nullopt;
  if (const double usual = stats::median(used); usual > kMostCpus)
    return fmt::format("alone it keeps {:.1f} CPUs busy, so it has several threads", usual);
  if (const double most = std::ranges::max(used); most < kFewestCpus)
    return fmt::format("it waits for {:.0f}% of its time, which `cpu_time` does not see",
                       100 * (1 - most));
  return std::nullopt;
}

bool would_gain_by_sharing(const RunningCase& variant) {
  if (variant.planned.sampling.together || !variant.service.is_null() ||
      variant.workload.why_not_together(variant.context.parameters))
    return false;
  const Samples used = cpus_used_by(variant);
  return used.empty() || (std::ranges::max(used) >= kBusy && stats::median(used) <= kMostCpus);
}

}  // namespace ikbench::runner
