#pragma once

// Questions about files that may be absent, or not ours to see. Nothing here throws.

#include <filesystem>
#include <vector>

namespace ikbench {

bool is_there(const std::filesystem::path& path);
bool is_file(const std::filesystem::path& path);
bool is_folder(const std::filesystem::path& path);
/// By their names alone.
bool lies_in(const std::filesystem::path& path, const std::filesystem::path& folder);
/// Absolute, and with no links. Empty if it is not there.
std::filesystem::path real_path(const std::filesystem::path& path);
std::vector<std::filesystem::path> entries_of(const std::filesystem::path& folder);

}  // namespace ikbench
