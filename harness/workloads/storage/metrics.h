#pragma once

#include <ikbench/declaration.h>

namespace ikbench::storage::metric {

inline MetricSpec sampled(std::string name, const char* unit, Better better, std::string help) {
  return {std::move(name), unit, better, MetricKind::Sampled, std::move(help)};
}

inline MetricSpec distribution(std::string name, std::string help) {
  return {std::move(name), unit::kSeconds, Better::Lower, MetricKind::Distribution,
          std::move(help)};
}

inline const MetricSpec bandwidth =
    sampled("bandwidth", unit::kBandwidth, Better::Higher,
            "Bytes read or written, by all threads, in each twentieth of the duration.");
inline const MetricSpec iops =
    sampled("iops", unit::kRate, Better::Higher, "Requests done, by all threads.");
inline const MetricSpec latency =
    distribution("latency", "From submitting a request until its completion is seen.");
inline const MetricSpec cpu_per_io =
    sampled("cpu_per_io", unit::kSeconds, Better::Lower,
            "The process's user and system time, for each request.");
inline const MetricSpec depth = sampled("depth", unit::kCount, Better::Neither,
                                        "The requests that a thread had in flight, on average.");
inline const MetricSpec time =
    sampled("time", unit::kSeconds, Better::Lower, "The time between completions: 1 / `iops`.");
inline const MetricSpec read_bandwidth =
    sampled("read_bandwidth", unit::kBandwidth, Better::Higher,
            "The reads' part of `bandwidth`. For mixed patterns only.");
inline const MetricSpec write_bandwidth =
    sampled("write_bandwidth", unit::kBandwidth, Better::Higher, "The same for writes.");
inline const MetricSpec read_latency =
    distribution("read_latency", "The `latency` of reads. For mixed patterns only.");
inline const MetricSpec write_latency = distribution("write_latency", "The same for writes.");

}  // namespace ikbench::storage::metric
