#pragma once

#include <functional>
#include <optional>
#include <string>

#include "harness/types/judged_run.h"

namespace ikbench::reporters {

/// A suite's file as its repository names it, if it is in one.
using RepositoryPath = std::function<std::optional<std::string>(const std::string& file)>;

/// GitHub's workflow commands, one a line, for the gates that did not pass and for whatever else
/// spoilt the run. A run that does not exit 0 has at least one error.
std::string github_annotations(const JudgedRun& run, const RepositoryPath& repository_path);

}  // namespace ikbench::reporters
