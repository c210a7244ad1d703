#pragma once

#include <ikbench/declaration.h>

namespace ikbench::memory::metric {

inline const MetricSpec bandwidth{
    .name = "bandwidth",
    .unit = unit::kBandwidth,
    .better = Better::Higher,
    .kind = MetricKind::Sampled,
    .help =
        "Bytes read plus bytes written, as STREAM counts them: `size` once for read and "
        "write, twice for copy and memcpy, three times for triad.",
    .headline = true};
inline const MetricSpec time{
    .name = "time",
    .unit = unit::kSeconds,
    .better = Better::Lower,
    .kind = MetricKind::Sampled,
    .help = "One pass over the arrays, until the last thread has finished.",
    .headline = true};
inline const MetricSpec copy_rate{
    .name = "copy_rate",
    .unit = unit::kBandwidth,
    .better = Better::Higher,
    .kind = MetricKind::Sampled,
    .help = "Bytes delivered, which is half of `bandwidth`. For copy and memcpy only."};

}  // namespace ikbench::memory::metric
