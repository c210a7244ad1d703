#pragma once

// The kernel's files under /sys and /proc.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench {

/// Where the file `path` is: under the folder that IKBENCH_SYSROOT names, if that is set and
/// holds it, and otherwise at `path` itself. Tests describe other machines this way.
std::filesystem::path system_path(const std::filesystem::path& path);

/// Whether IKBENCH_SYSROOT is set. Every run says so, since its facts are not this machine's.
bool system_is_simulated();

/// The file's content without surrounding white space; nothing if it cannot be read.
/// These take `path` as it is: pass them what system_path gave.
std::optional<std::string> read_line(const std::filesystem::path& path);
std::optional<std::int64_t> read_integer(const std::filesystem::path& path);
/// A list such as "0-3,8". Empty if the file is missing.
std::vector<int> read_id_list(const std::filesystem::path& path);

/// What follows `key` and its colon or spaces, on the first line of `text` that holds the key.
std::optional<std::string> field_of(std::string_view text, std::string_view key);
/// The same, as a number. A trailing "kB" multiplies by 1,024.
std::optional<std::int64_t> integer_field_of(std::string_view text, std::string_view key);

}  // namespace ikbench
