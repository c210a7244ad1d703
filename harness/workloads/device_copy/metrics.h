#pragma once

#include <ikbench/declaration.h>

namespace ikbench::device_copy::metric {

inline const MetricSpec time{
    "time", unit::kSeconds, Better::Lower, MetricKind::Sampled,
    "For one copy, or one each way, in a queue of them. By the device's clock; with "
    "pageable memory, by the host's."};
inline const MetricSpec bandwidth{
    "bandwidth",
    unit::kBandwidth,
    Better::Higher,
    MetricKind::Sampled,
    "The traffic: bytes across the link, with both directions summed for "
    "`bidirectional`; bytes read plus bytes written for `d2d`.",
    true,
    "link_limit"};
inline const MetricSpec copy_rate{
    "copy_rate", unit::kBandwidth, Better::Higher, MetricKind::Sampled,
    "The bytes delivered: half of `bandwidth` for `d2d`, and otherwise equal to it."};
inline const MetricSpec total_bandwidth{
    "total_bandwidth", unit::kBandwidth, Better::Higher, MetricKind::Sampled,
    "The sum of `bandwidth` over this device and those that contend with it."};
inline const MetricSpec link_limit{
    .name = "link_limit",
    .unit = unit::kBandwidth,
    .help =
        "What the expected link carries before packet headers, doubled for `bidirectional`. "
        "It is PCIe's, or NVLink-C2C's to a Grace CPU, and missing for other routes."};
inline const MetricSpec healthy_share{
    .name = "healthy_share",
    .unit = unit::kRatio,
    .help =
        "The least share of `link_limit` that large pinned one-way copies reach on a healthy "
        "host: 65% from Gen4 on, and 50% before it and for NVLink-C2C."};
inline const MetricSpec link_gen{
    "link_gen", unit::kCount, Better::Higher, MetricKind::Exact,
    "The PCIe generation of the narrowest hop, read while copies are in flight."};
inline const MetricSpec link_width{
    "link_width", unit::kCount, Better::Higher, MetricKind::Exact,
    "The lanes of the narrowest hop, read while copies are in flight."};
inline const MetricSpec replays{"replays", unit::kCount, Better::Lower, MetricKind::Exact,
                                "PCIe packets that the device had to send again during the case."};
inline const MetricSpec fabric_errors{
    "fabric_errors", unit::kCount, Better::Lower, MetricKind::Exact,
    "Replays and recoveries on the device's NVLinks during the case; on AMD, uncorrected "
    "errors of Infinity Fabric."};
inline const MetricSpec watched{
    .name = "watched",
    .unit = unit::kSeconds,
    .help = "The length of the watch over which the next rates were measured."};
inline const MetricSpec replay_rate{"replay_rate", unit::kRate, Better::Lower, MetricKind::Exact,
                                    "PCIe packets sent again, during the watch."};
inline const MetricSpec replay_limit{
    .name = "replay_limit",
    .unit = unit::kRate,
    .help =
        "The `replay_rate` above which NVIDIA's DCGM warns: 8, 16 and 31 a minute at Gen3, "
        "Gen4 and Gen5 x16."};
inline const MetricSpec fabric_crc_rate{
    "fabric_crc_rate", unit::kRate, Better::Lower, MetricKind::Exact,
    "Errors that the links to other GPUs put right, during the watch."};

}  // namespace ikbench::device_copy::metric
