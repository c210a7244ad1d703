#pragma once

// The choice of a folder, for suites that must run on any machine.

#include <ikbench/interface.h>

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace ikbench::storage {

/// The keyword for `path`.
inline constexpr const char* kAnyDisk = "any_disk";

/// Makes the scratch file in a folder. It is told why earlier folders were passed over.
using ScratchMaker = std::function<std::unique_ptr<Fixture>(
    const std::string& folder, const std::vector<std::string>& passed_over)>;

/// Tries /var/tmp, /tmp, the working folder and the home folder, and throws Skip if none is on a
/// disk that can be measured. A disk that is full or fails is an error, and is not passed over.
std::unique_ptr<Fixture> make_on_any_disk(const ScratchMaker& make);

}  // namespace ikbench::storage
