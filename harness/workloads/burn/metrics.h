#pragma once

#include <ikbench/declaration.h>

namespace ikbench::burn::metric {

inline const MetricSpec errors{
    "errors",
    unit::kCount,
    Better::Lower,
    MetricKind::Exact,
    "Wrong entries, in all the products of all the devices. Any one fails the run.",
    true};
inline const MetricSpec flops{
    "flops",
    unit::kFlops,
    Better::Higher,
    MetricKind::Sampled,
    "The slowest device's rate over time. It includes the comparisons, so it is below `gemm`'s.",
    true};
inline const MetricSpec droop{
    "droop",
    unit::kRatio,
    Better::Lower,
    MetricKind::Exact,
    "How far a device's rate fell from its first tenth of the time to its slowest tenth, at most.",
    true};
inline const MetricSpec lag{
    "lag", unit::kRatio, Better::Lower, MetricKind::Exact,
    "How far a device's rate is below that of the fastest of its model, at most."};
inline const MetricSpec power{.name = "power",
                              .unit = unit::kWatts,
                              .help = "The highest of the devices' mean draws.",
                              .headline = true};
inline const MetricSpec temperature{"temperature",
                                    unit::kCelsius,
                                    Better::Lower,
                                    MetricKind::Exact,
                                    "The highest that any device reached.",
                                    true};
inline const MetricSpec products{
    .name = "products", .unit = unit::kCount, .help = "How many were made and compared."};

}  // namespace ikbench::burn::metric
