#pragma once

#include <ikbench/declaration.h>
#include <ikbench/result.h>

#include <optional>
#include <vector>

#include "harness/workloads/serve/level.h"

namespace ikbench::serve {

/// Fewer windows of time say too little about how windows differ.
inline constexpr std::size_t kFewestWindows = 6;

namespace metric {
using enum MetricKind;
using enum Better;
inline const MetricSpec ttft{
    "ttft",
    unit::kSeconds,
    Lower,
    Distribution,
    "From when a request was due until its first token, of answer or of reasoning.",
    true};
inline const MetricSpec tpot{"tpot",
                             unit::kSeconds,
                             Lower,
                             Distribution,
                             "A request's mean time for each token after those of its first event.",
                             true};
inline const MetricSpec token_rate{
    "token_rate",
    unit::kRate,
    Higher,
    Estimate,
    "Output tokens a second over all successful requests, from the first sending to the last "
    "end.",
    true};
inline const MetricSpec itl{"itl", unit::kSeconds, Lower, Distribution,
                            "Each gap between two events that hold tokens."};
inline const MetricSpec e2e{"e2e", unit::kSeconds, Lower, Distribution,
                            "From when a request was due until its end."};
inline const MetricSpec first_answer{"first_answer", unit::kSeconds, Lower, Distribution,
                                     "As `ttft`, until the first token that is not reasoning."};
inline const MetricSpec decode_rate{"decode_rate", unit::kRate, Higher, Distribution,
                                    "One stream's tokens a second: 1 / `tpot`."};
inline const MetricSpec request_rate{"request_rate", unit::kRate, Higher, Estimate,
                                     "Successful requests a second."};
inline const MetricSpec goodput{"goodput", unit::kRate, Higher, Estimate,
                                "Requests a second that succeeded within every limit of `slo`."};
inline const MetricSpec slo_attainment{"slo_attainment", unit::kRatio, Higher, Exact,
                                       "The share of all requests that did."};
inline const MetricSpec output_tokens{
    "output_tokens", unit::kCount, Neither, Sampled,
    "What a request got: by its token ids, else the server's usage, else its events."};
inline const MetricSpec prompt_tokens{"prompt_tokens", unit::kCount, Neither, Sampled,
                                      "A prompt's length, by the server's usage."};
inline const MetricSpec cached_tokens{"cached_tokens", unit::kCount, Neither, Sampled,
                                      "How much of a prompt the server says that it had cached."};
inline const MetricSpec requests{"requests", unit::kCount, Neither, Exact,
                                 "How many were sent, after the warm-up."};
inline const MetricSpec failed{"failed", unit::kCount, Lower, Exact,
                               "How many of them failed. Those give no latencies."};
inline const MetricSpec error_rate{"error_rate", unit::kRatio, Lower, Exact,
                                   "The share that failed."};
inline const MetricSpec send_lag{
    "send_lag", unit::kSeconds, Lower, Distribution,
    "From when a request was due until it was sent. It is part of `ttft` and `e2e`."};
inline const MetricSpec time{"time", unit::kSeconds, Lower, Exact,
                             "From the first sending to the last end."};
inline const MetricSpec cost_per_million_tokens{"cost_per_million_tokens", unit::kCount, Lower,
                                                Estimate,
                                                "Of output, in the currency of `hourly_price`."};
inline const MetricSpec capacity{
    "capacity",
    unit::kRate,
    Higher,
    Estimate,
    "The highest rate, or concurrency, that met `slo`. Its interval ends just below the lowest "
    "that did not. The other metrics are those of that level.",
    true};
}  // namespace metric

std::vector<MetricSpec> declare_metrics();

void add_metrics(const Level& level, std::optional<double> hourly_price, Result& result);

/// A row for each request, with times in seconds from the start of the load.
Artifact tabulate_requests(const Level& level);

}  // namespace ikbench::serve
