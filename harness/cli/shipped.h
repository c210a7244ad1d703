#pragma once

// The suites and configs that come with the program.

#include <string>
#include <vector>

namespace ikbench::cli {

/// `kind` is "suite" or "config". In order.
std::vector<std::string> shipped_names(const std::string& kind);

/// A file's path as it is, or else the path of the shipped one with that name. Throws Mistake for
/// a bare word that is neither.
std::string path_for(const std::string& kind, const std::string& name);

}  // namespace ikbench::cli
