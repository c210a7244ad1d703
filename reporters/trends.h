#pragma once

// Reports of a history.

#include <string>

#include "harness/types/history.h"

namespace ikbench::reporters {

/// "2 steps in 14 trends, over 200 runs from 2026-01-01 to 2026-07-19", with what qualifies that.
std::string count_steps(const History& history);

/// "n2: pinned/size:256MiB".
std::string subject_of(const Trend& trend);

/// "worse", "better", or "changed" for a metric with no direction.
std::string_view direction_of(const Trend& trend, const Trend::Step& step);

/// "fell from 24.9 GB/s to 12.4 GB/s (-50.2%) on 2026-03-01 02:10 UTC".
std::string describe_step(const Trend& trend, const Trend::Step& step, const History& history);

/// When the trend came to its last value: by a step, or in its last runs, which are too few to be
/// told from a spike. Empty if it was always there.
std::string latest_news(const Trend& trend, const History& history);

std::string history_console(const History& history);
std::string history_json(const History& history);
std::string history_html(const History& history);

}  // namespace ikbench::reporters
