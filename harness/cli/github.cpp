#include "harness/cli/github.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "harness/cli/terminal.h"
#include "harness/os/descriptor.h"
#include "harness/os/environment.h"
#include "reporters/formats/annotations.h"
#include "reporters/formats/markdown.h"
#include "reporters/nodes.h"
#include "reporters/reporters.h"

namespace ikbench::cli {
namespace {

namespace fs = std::filesystem;

/// For all that one step writes. GitHub drops a longer summary whole.
constexpr std::size_t kMostSummaryBytes = 1 << 20;

/// GitHub wants a path from the root of the repository, which may be checked out in a folder of the
/// workspace.
std::optional<std::string> repository_path(const std::string& file) {
  const std::string named = environment_variable("GITHUB_WORKSPACE");
  std::error_code error;
  const fs::path workspace = fs::canonical(named.empty() ? "." : named, error);
  if (error) return std::nullopt;
  // Records spell the home folder so, and a hosted runner's workspace lies in it.
  const fs::path path = fs::canonical(
      file.starts_with("~/") ? environment_variable("HOME") + file.substr(1) : file, error);
  if (error) return std::nullopt;
  const fs::path inside = path.lexically_relative(workspace);
  if (*inside.begin() == ".." || inside == ".") return std::nullopt;
  fs::path root = path.parent_path();
  while (root != workspace && !fs::exists(root / ".git", error)) root = root.parent_path();
  return path.lexically_relative(root).string();
}

void append_summary(const std::string& path, const JudgedRun& run) {
  const Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0) throw_errno("cannot write the step's summary");
  // What is there may not have ended its line, or its table.
  const std::string gap = status.st_size > 0 ? "\n\n" : "";
  const std::size_t used = static_cast<std::size_t>(status.st_size) + gap.size();
  const std::string summary = reporters::fit_markdown(
      reporters::markdown_report(run, {}), kMostSummaryBytes - std::min(kMostSummaryBytes, used));
  if (summary.empty())
    throw std::system_error(std::make_error_code(std::errc::file_too_large),
                            "cannot write the step's summary");
  write_all(file.get(), gap + summary, "the step's summary");
}

}  // namespace

void tell_github(const JudgedRun& run) {
  if (environment_variable("GITHUB_ACTIONS") != "true") return;
  if (!run.nodes.empty()) return tell_github(reporters::as_one_run(run));
  // The runner takes commands from stderr too, and stdout may hold a report.
  print_error(reporters::github_annotations(run, repository_path));
  const std::string path = environment_variable("GITHUB_STEP_SUMMARY");
  try {
    if (!path.empty()) append_summary(path, run);
  } catch (const std::system_error& error) {
    print_error(render({.is_error = false, .message = error.what()}));
  }
}

}  // namespace ikbench::cli
