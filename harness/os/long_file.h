#pragma once

// Open files that are too long to hold in memory.

#include <cstdio>
#include <functional>
#include <memory>
#include <string>

#include "harness/os/descriptor.h"

namespace ikbench {

/// A new file with no name, so that nothing is left of it however we end. All of these throw
/// std::system_error.
std::shared_ptr<std::FILE> make_scratch_file(const std::string& folder);

/// Another handle of the same open file.
std::shared_ptr<std::FILE> as_stream(const Descriptor& file);

/// Gives the file from its start in pieces of about 1 MiB, each with its offset. A piece ends with
/// a line, unless the line is longer than that.
void for_each_piece(std::FILE& file, const std::function<void(std::string& piece, off_t at)>& take);

}  // namespace ikbench
