#pragma once

#include <string>

namespace ikbench::cli {

/// Reads an age (30d, 2w, 12h) or a date in UTC (2026-03-01, 2026-03-01T08:00), and gives that
/// moment as records spell a time. `option` is for the message. Throws Mistake.
std::string moment_of(const std::string& option, const std::string& text);

/// "2026-03-01 08:00:00", from a record's time.
std::string brief_time(const std::string& time);

}  // namespace ikbench::cli
