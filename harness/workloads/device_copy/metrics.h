#pragma once

#include <ikbench/declaration.h>

namespace ikbench::device_copy::metric {

inline const MetricSpec time{
    .name = "time",
    .unit = unit::kSeconds,
    .better = Better::Lower,
    .kind = MetricKind::Sampled,
    .help =
        "For one copy, or one each way, in a queue of them. By the device's clock; with "
        "pageable memory, by the host's."};
inline const MetricSpec bandwidth{
    .name = "bandwidth",
    .unit = unit::kBandwidth,
    .better = Better::Higher,
    .kind = MetricKind::Sampled,
    .help =
        "The traffic: bytes across the link, with both directions summed for "
        "`bidirectional`; bytes read plus bytes written for `d2d`.",
    .headline = true,
    .limit = "link_limit"};
inline const MetricSpec copy_rate{
    .name = "copy_rate",
    .unit = unit::kBandwidth,
    .better = Better::Higher,
    .kind = MetricKind::Sampled,
    .help = "The bytes delivered: half of `bandwidth` for `d2d`, and otherwise equal to it."};
inline const MetricSpec total_bandwidth{
    .name = "total_bandwidth",
    .unit = unit::kBandwidth,
    .better = Better::Higher,
    .kind = MetricKind::Sampled,
    .help = "The sum of `bandwidth` over this device and those that contend with it."};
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
    .name = "link_gen",
    .unit = unit::kCount,
    .better = Better::Higher,
    .help = "The PCIe generation of the narrowest hop, read while copies are in flight."};
inline const MetricSpec link_width{
    .name = "link_width",
    .unit = unit::kCount,
    .better = Better::Higher,
    .help = "The lanes of the narrowest hop, read while copies are in flight."};
inline const MetricSpec throttled{
    .name = "throttled",
    .unit = unit::kCount,
    .better = Better::Lower,
    .help =
        "1 if heat, a power brake or a hardware slowdown held the clocks down after any "
        "sample, else 0. Idling and power caps do not count."};
inline const MetricSpec replays{
    .name = "replays",
    .unit = unit::kCount,
    .better = Better::Lower,
    .help = "PCIe packets that the device had to send again during the case."};
inline const MetricSpec ecc_errors{
    .name = "ecc_errors",
    .unit = unit::kCount,
    .better = Better::Lower,
    .help = "Errors in the device's memory during the case, corrected or not."};
inline const MetricSpec fabric_errors{
    .name = "fabric_errors",
    .unit = unit::kCount,
    .better = Better::Lower,
    .help =
        "Replays and recoveries on the device's NVLinks during the case; on AMD, uncorrected "
        "errors of Infinity Fabric."};
inline const MetricSpec watched{
    .name = "watched",
    .unit = unit::kSeconds,
    .help = "The length of the watch over which the next rates were measured."};
inline const MetricSpec replay_rate{.name = "replay_rate",
                                    .unit = unit::kRate,
                                    .better = Better::Lower,
                                    .help = "PCIe packets sent again, during the watch."};
inline const MetricSpec replay_limit{
    .name = "replay_limit",
    .unit = unit::kRate,
    .help =
        "The `replay_rate` above which NVIDIA's DCGM warns: 8, 16 and 31 a minute at Gen3, "
        "Gen4 and Gen5 x16."};
inline const MetricSpec fabric_crc_rate{
    .name = "fabric_crc_rate",
    .unit = unit::kRate,
    .better = Better::Lower,
    .help = "Errors that the links to other GPUs put right, during the watch."};
inline const MetricSpec lost_gpus{
    .name = "lost_gpus",
    .unit = unit::kCount,
    .better = Better::Lower,
    .help = "The machine's GPUs, measured or not, that have left the bus or need a reset."};

}  // namespace ikbench::device_copy::metric
