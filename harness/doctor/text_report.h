#pragma once

#include <string>

#include "harness/base/json.h"

namespace ikbench::doctor {

/// The JSON report as plain text in 100 columns, findings first, to paste into a bug report.
std::string as_text(const Json& report);

}  // namespace ikbench::doctor
