#pragma once

#include "harness/doctor/examination.h"

namespace ikbench::doctor {

/// What a report's facts mean, gravest first. Each has a `message`, perhaps a `fix`, and a `level`:
/// a "problem" is a device that cannot be used, a "warning" may make results wrong or hard to
/// repeat, and "noise" widens their intervals.
Json findings_in(const Json& report, const Answers& answers);

}  // namespace ikbench::doctor
