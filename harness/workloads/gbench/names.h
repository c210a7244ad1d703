#pragma once

// From what a Google Benchmark binary lists to the names of cases, and back to its filter.

#include <string>
#include <string_view>
#include <vector>

namespace ikbench::gbench {

/// The names in `listing`, the stdout of --benchmark_list_tests. `chatter` is the stdout of a
/// listing that matched nothing: the lines that the program itself prints before and after the
/// names, which may differ from run to run in all but their number.
std::vector<std::string> listed_names(std::string_view listing, std::string_view chatter);

/// A --benchmark_filter that selects `name`, and nothing else but its namesakes.
std::string filter_for(std::string_view name);

}  // namespace ikbench::gbench
