#include "harness/workloads/storage/job_result.h"

#include <fmt/format.h>
#include <ikbench/result.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "harness/base/text.h"
#include "harness/platform/storage/volume_report.h"
#include "harness/stats/quantile.h"
#include "harness/workloads/storage/metrics.h"

namespace ikbench::storage {
namespace {

constexpr const char* kOnlyMixed = "only a mixed pattern gives it";

double sum_of(const Meter::Windows& windows) {
  return std::accumulate(windows.begin(), windows.end(), 0.0);
}

Samples scaled(const Meter::Windows& windows, double factor) {
  Samples samples;
  for (const double each : windows) samples.push_back(each * factor);
  return samples;
}

Reading for_each_request(const Meter::Windows& amounts, const Meter& meter) {
  Samples samples;
  for (std::size_t i = 0; i < amounts.size(); ++i) {
    samples.push_back(amounts[i] / meter.requests()[i]);
    if (!std::isfinite(samples.back())) return Missing{"a window had no requests"};
  }
  return samples;
}

void add_metrics(const Settings& settings, const JobReport& report, const Meter& all,
                 Result& result) {
  const double window = all.window_length().count();
  const auto bandwidth_of = [&](const Meter& meter) {
    return scaled(meter.requests(), static_cast<double>(settings.block_size) / window);
  };
  Meter::Windows lengths{};
  lengths.fill(window);
  auto& metrics = result.metrics;
  metrics[metric::bandwidth] = bandwidth_of(all);
  metrics[metric::iops] = scaled(all.requests(), 1 / window);
  metrics[metric::latency] = all.latency();
  metrics[metric::time] = for_each_request(lengths, all);
  metrics[metric::cpu_per_io] = for_each_request(report.cpu, all);
  metrics[metric::depth] =
      scaled(all.in_flight(), 1 / window / static_cast<double>(settings.threads));

  const auto add_side = [&](const std::string& side, const Meter& meter) {
    const bool mixed = settings.directions() == 2;
    metrics[side + "_bandwidth"] = mixed ? Reading(bandwidth_of(meter)) : Missing{kOnlyMixed};
    metrics[side + "_latency"] = mixed ? Reading(meter.latency()) : Missing{kOnlyMixed};
  };
  add_side("read", report.totals.reads);
  add_side("write", report.totals.writes);
}

void note_depth(const Settings& settings, const JobReport& report, Result& result) {
  const double busy =
      sum_of(report.cpu) / settings.duration.count() / static_cast<double>(settings.threads);
  if (report.depth < settings.depth) {
    result.findings.push_back(
        fmt::format("{} has one request in flight for each thread, whatever `queue_depth` says; "
                    "raise `threads` for more",
                    report.engine));
  } else if (report.depth > 1 && report.share_submitting - busy > 0.5) {
    result.metrics[metric::depth] = Missing{"submitting blocked, so it cannot be known"};
    result.findings.push_back(fmt::format(
        "{} spent most of its time blocked while submitting, so the disk may have seen fewer "
        "requests at once than `queue_depth`",
        report.engine));
  }
  if (busy > 0.95) {
    result.findings.emplace_back(
        "each thread kept a CPU busy, so the disk may be faster than this; raise `threads`");
  }
}

/// The median window hides stalls that take up less than half of the time.
void note_stalls(const Meter& all, Result& result) {
  Meter::Windows sorted = all.requests();
  std::ranges::sort(sorted);
  const double share = sum_of(sorted) / Meter::kWindows / stats::quantile(sorted, 0.5).value;
  if (share >= 0.9) return;
  result.findings.push_back(
      fmt::format("the rate was uneven: its mean, as in `bandwidth.mean`, is {:.0f}% of its median",
                  100 * share));
}

void note_writes(const Settings& settings, const JobReport& report, Result& result) {
  result.effective["flush_time"] = report.flush_time.count();
  if (settings.warmup + settings.duration < Seconds(60)) {
    result.limitations.emplace_back(
        "a short run of writes may fit in an SSD's fast cache; a sustained rate takes minutes");
  }
  if (report.flush_time > 0.1 * settings.duration) {
    result.findings.push_back(
        fmt::format("a volatile cache took the writes: flushing it afterwards took {}, which the "
                    "rates leave out",
                    format_quantity(report.flush_time.count(), unit::kSeconds, 2)));
  }
}

}  // namespace

std::vector<MetricSpec> declare_metrics() {
  std::vector<MetricSpec> metrics{metric::bandwidth,
                                  metric::iops,
                                  metric::latency,
                                  metric::cpu_per_io,
                                  metric::depth,
                                  metric::time,
                                  metric::read_bandwidth,
                                  metric::write_bandwidth,
                                  metric::read_latency,
                                  metric::write_latency,
                                  platform::metric::link_limit};
  for (MetricSpec& spec : std::span(metrics).first(3)) spec.headline = true;
  metrics.front().limit = metrics.back().name;
  return metrics;
}

Result result_of(const Settings& settings, const JobReport& report) {
  Result result{.effective = Json{{"engine", report.engine},
                                  {"engines_refused", report.refusals},
                                  {"queue_depth", report.depth},
                                  {"registered_buffers", report.registered_buffers},
                                  {"warmup", settings.warmup.count()},
                                  {"duration", settings.duration.count()},
                                  {"bytes_verified", report.totals.bytes_verified}}};
  add_condition(result, "the I/O engine", report.engine);
  if (!report.refusals.empty()) {
    result.limitations.push_back(
        fmt::format("measured with {}, since {}", report.engine, join(report.refusals, "; and ")));
  }
  Meter all = report.totals.reads;
  all.merge(report.totals.writes);
  if (all.latency().count() == 0)
    throw std::runtime_error("no request was made while measuring; raise `duration`");
  add_metrics(settings, report, all, result);
  note_depth(settings, report, result);
  note_stalls(all, result);
  if (settings.writes()) note_writes(settings, report, result);
  return result;
}

}  // namespace ikbench::storage
