#pragma once

#include <ikbench/json.h>

#include <string>
#include <vector>

namespace ikbench::reporters {

/// A record for people to read. It may be another tool's, which has no `role` and cites no `parts`.
std::string describe_record(const Json& record, bool is_ours, const std::string& role,
                            const std::vector<std::string>& parts);

}  // namespace ikbench::reporters
