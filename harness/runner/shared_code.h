#pragma once

// Libraries and Python modules that two variants load from one file, although each was meant to
// have its own. Sharing alone says nothing, since all variants share libc.

#include <ikbench/json.h>

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace ikbench::runner {

/// Where a variant's code is meant to come from, and where it came from.
struct CodeOrigin {
  /// The folders that its settings name, or that hold a file which they name.
  std::set<std::filesystem::path> folders;
  std::vector<std::string> loaded;
};

/// Takes the values of a Command and an Environment parameter. The system's folders are left out.
std::set<std::filesystem::path> folders_named(const Json& command, const Json& environment);

/// The file names of libraries, and the dotted names of packages' modules, that both loaded from
/// one file, where either has a different copy in a folder of its own, or the file lies in such a
/// folder.
std::vector<std::string> find_shared_code(const CodeOrigin& a, const CodeOrigin& b);

/// False if they loaded different code, wherever it came from.
bool loaded_equal_code(const CodeOrigin& a, const CodeOrigin& b);

}  // namespace ikbench::runner
