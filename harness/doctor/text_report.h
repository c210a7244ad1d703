#pragma once

#include <ikbench/json.h>

#include <string>

namespace ikbench::doctor {

/// The JSON report as plain text in 100 columns, findings first, to paste into a bug report.
std::string text_report(const Json& report);

}  // namespace ikbench::doctor
