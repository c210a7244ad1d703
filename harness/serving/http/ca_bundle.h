#pragma once

#include <optional>
#include <string>

namespace ikbench::serving {

/// The certificates to trust when none are given. libcurl reads no variable itself, and a copy
/// that is shipped with us knows only where they were on the machine that built it.
std::optional<std::string> find_ca_bundle();

}  // namespace ikbench::serving
