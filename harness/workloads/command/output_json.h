#pragma once

#include <optional>
#include <string_view>

namespace ikbench::command {

/// Finds the JSON object or array in what a program printed, without parsing it.
///
/// It is the last one, and it starts and ends a line. Anything may come before it. Lines after it
/// must not look like JSON, so that a result that was cut short is never passed over for an earlier
/// one.
std::optional<std::string_view> find_json(std::string_view output);

}  // namespace ikbench::command
