#pragma once

#include <string>
#include <string_view>

namespace ikbench {

/// SHA-256, as 64 lower-case hex digits.
std::string sha256_of(std::string_view bytes);
/// Throws std::system_error.
std::string sha256_of_file(const std::string& path);

}  // namespace ikbench
