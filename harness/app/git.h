#pragma once

// What we ask of git. Nothing here writes to a repository, its index or its files.

#include <filesystem>
#include <optional>
#include <string>

#include "harness/types/revision.h"

namespace ikbench::app {

/// The top of the work tree that holds `path`, if one does.
std::optional<std::filesystem::path> work_tree_of(const std::filesystem::path& path);

/// Nothing if git is not installed, will not read the repository, or finds no commit there.
std::optional<Revision> revision_of(const std::filesystem::path& work_tree);

/// The full hash. Throws Mistake.
std::string find_commit(const std::filesystem::path& work_tree, const std::string& revision);

/// Writes the commit's files to an empty folder, with those of the submodules that the work tree
/// has. Throws std::runtime_error.
void check_out(const std::filesystem::path& work_tree, const std::string& commit,
               const std::filesystem::path& folder);

}  // namespace ikbench::app
