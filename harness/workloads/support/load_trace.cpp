#include "harness/workloads/support/load_trace.h"

#include <filesystem>
#include <set>
#include <string_view>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/process/execution.h"

namespace ikbench::process {
namespace {

constexpr std::size_t kLongestTrace = 16 << 20;
constexpr std::size_t kMostFiles = 10'000;

/// Empty unless the line tells of a file that was loaded:
///   "  4242:\tcalling init: /lib/libm.so.6"
///   "# /src/__pycache__/a.cpython-311.pyc matches /src/a.py"
///   "# code object from /src/a.py", where there is no such cache
std::string_view path_in(std::string_view line) {
  // Python quotes the cache's own path.
  static const Regex loaded(R"((?:\tcalling init: |\.pyc matches |# code object from )([^'].*))");
  const auto found = loaded.search(line);
  return found ? found->back() : "";
}

}  // namespace

std::vector<std::string> trace_loads(Launcher& launcher, Program program) {
  std::erase_if(program.environment, [](const std::string& entry) {
    return entry.starts_with("LD_DEBUG") || entry.starts_with("PYTHONVERBOSE=");
  });
  program.environment.emplace_back("LD_DEBUG=libs");
  program.environment.emplace_back("PYTHONVERBOSE=1");
  std::vector<std::string> paths;
  std::set<std::string> seen;
  for (const std::string& line : split(attempt(launcher, program, 0, kLongestTrace).errors, '\n')) {
    const std::string_view named = path_in(line);
    if (named.empty() || find_invalid_utf8(named)) continue;
    const std::string path = std::filesystem::path(program.folder) / named;
    if (paths.size() < kMostFiles && seen.insert(path).second) paths.push_back(path);
  }
  return paths;
}

}  // namespace ikbench::process
