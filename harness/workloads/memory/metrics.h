#pragma once

#include <ikbench/declaration.h>

namespace ikbench::memory::metric {

inline const MetricSpec bandwidth{
    "bandwidth",
    unit::kBandwidth,
    Better::Higher,
    MetricKind::Sampled,
    "Bytes read plus bytes written, as STREAM counts them: `size` once for read and "
    "write, twice for copy and memcpy, three times for triad.",
    true};
inline const MetricSpec time{"time",
                             unit::kSeconds,
                             Better::Lower,
                             MetricKind::Sampled,
                             "One pass over the arrays, until the last thread has finished.",
                             true};
inline const MetricSpec copy_rate{
    "copy_rate", unit::kBandwidth, Better::Higher, MetricKind::Sampled,
    "Bytes delivered, which is half of `bandwidth`. For copy and memcpy only."};

}  // namespace ikbench::memory::metric
