#pragma once

#include <ikbench/json.h>

#include <string>
#include <vector>

namespace ikbench::evidence {

/// Whether ikbench says that it wrote the record.
bool is_ours(const Json& record);
/// Its `data.role`, or nothing for another tool's record.
std::string role_of(const Json& record);

/// The records that a manifest stands for: a run's own, a baseline's or a fleet's runs, or every id
/// in the data of another tool's. None for any other record.
std::vector<std::string> parts_of(const Json& record);

}  // namespace ikbench::evidence
