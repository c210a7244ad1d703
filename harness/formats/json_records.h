#pragma once

#include <functional>
#include <string>

#include "harness/core/value.h"

namespace ikbench::formats {

/// Gives each object of a JSON Lines file, or of a file that is one JSON list, to `take`, until
/// that gives false. It holds one at a time, of at most 16 MiB. Throws std::runtime_error, with the
/// file's name and the line, for a fault in the file or whatever `take` throws.
void read_json_records(const std::string& path, const std::function<bool(const Value&)>& take);

}  // namespace ikbench::formats
