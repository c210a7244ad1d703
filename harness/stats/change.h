#pragma once

// The relative change from a baseline to a candidate. `comparisons` is how many are gated in the
// run: the end of the interval that can fail a gate widens with it, so that together they fail
// falsely at most 2.5% of the time.

#include <cstddef>
#include <optional>
#include <span>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

/// Which way a regression moves the metric.
enum class Worse { Up, Down };

/// 0.05 for 5% more. Infinite from a baseline of zero, unless the candidate is zero too.
double relative_change(double baseline, double candidate);

/// The median change of blocks that each measured both sides, in random order.
///
/// The interval holds the thresholds that a sequential sign test does not reject. It is valid
/// however often it is looked at, whatever the distribution.
Estimate paired_change(std::span<const double> baseline, std::span<const double> candidate,
                       Worse worse, std::size_t comparisons = 1);

/// As paired_change, but a block that lies close to a threshold counts for less than a whole one,
/// which decides sooner. It needs noise that is symmetric about the change, as when both sides ran
/// at once.
Estimate weighted_paired_change(std::span<const double> baseline, std::span<const double> candidate,
                                Worse worse, std::size_t comparisons = 1);

/// How many of `blocks` must lie on one side of a threshold to reject it. More than `blocks` if
/// even all are too few.
std::size_t majority_needed(std::size_t blocks, std::size_t comparisons = 1);

/// The fewest blocks that can fail a gate. Passing takes as many as failing the only one.
std::size_t blocks_to_decide(std::size_t comparisons = 1);

/// From blocks that compared something with itself: the least tolerance that as many blocks would
/// pass nine times in ten. Nothing if they are too few to pass any.
std::optional<double> tolerance_that_passes(std::span<const double> first,
                                            std::span<const double> again, Worse worse);

/// Of earlier runs: their geometric mean or, unless all are positive, their mean.
double centre_of(std::span<const double> history);

/// `noise`, the 95% bound on the change between two runs, as the failing end must use it.
double noise_among(double noise, std::size_t comparisons);

/// The change from the centre of earlier runs, with the interval in which a further run of the
/// baseline would fall. One run leaves it open.
Estimate change_from_history(std::span<const double> history, double candidate, Worse worse,
                             std::size_t comparisons = 1);

/// True if the whole interval is no worse than `tolerance`, false if all of it is worse.
std::optional<bool> is_within(const Estimate& change, double tolerance, Worse worse);

/// A quick check on few, noisy blocks, for metrics that are worse when they rise. True if they are
/// 40 times likelier if 40% of blocks lie beyond the tolerance than if 75% do. The first is typical
/// of no change in heavy noise. The second is the least that fails a gate within a usual budget.
/// False if five or more are at most 4 times likelier, and otherwise nothing.
std::optional<bool> seems_within(std::span<const double> baseline,
                                 std::span<const double> candidate, double tolerance);

}  // namespace ikbench::stats
