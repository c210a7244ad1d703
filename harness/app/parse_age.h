#pragma once

#include <string>

namespace ikbench::app {

/// Reads an age (30d, 2w, 12h) or a date in UTC (2026-03-01, 2026-03-01T08:00), and gives that
/// moment as records spell a time. `option` is for the message. Throws Mistake.
std::string parse_age(const std::string& option, const std::string& text);

}  // namespace ikbench::app
