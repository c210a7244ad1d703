#pragma once

#include <cstddef>
#include <string>

namespace ikbench::reporters {

/// Drops lines from the end of a Markdown report until it fits `most_bytes`, and says that it did.
/// Empty if not even the verdict fits.
std::string fit_markdown(std::string report, std::size_t most_bytes);

}  // namespace ikbench::reporters
