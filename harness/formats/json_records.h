#pragma once

#include <ikbench/json.h>

#include <cstddef>
#include <functional>
#include <streambuf>

namespace ikbench::formats {

/// Gives each object of a JSON Lines file, or of a file that is one JSON list, to `take`, until
/// that gives false. It holds one at a time, of at most 16 MiB, and keeps `line` at that one's
/// start. Throws std::runtime_error.
void read_json_records(std::streambuf& file, std::size_t& line,
                       const std::function<bool(const Json&)>& take);

}  // namespace ikbench::formats
