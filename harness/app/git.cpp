#include "harness/app/git.h"

#include <fmt/format.h>

#include "harness/base/mistake.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/os/process/execution.h"

namespace ikbench::app {
namespace {

namespace fs = std::filesystem;

/// Gives its output. Throws std::runtime_error, with what it said.
std::string git(const fs::path& work_tree, std::vector<std::string> arguments,
                const std::optional<fs::path>& index = std::nullopt) {
  constexpr std::size_t kMostOutput = 256 << 20;
  // A monitor would be started for us, and a split index written into the repository.
  std::vector<std::string> command{
      "git", "--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.splitIndex=false"};
  append(command, std::move(arguments));
  process::Program program =
      process::find_program(Json{{"folder", work_tree.string()}, {"arguments", command}}, {});
  // git sets these for its hooks, one of which may be running us.
  static const Regex of_a_hook("^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX)=");
  std::erase_if(program.environment,
                [](const std::string& entry) { return of_a_hook.is_in(entry); });
  if (index) program.environment.push_back("GIT_INDEX_FILE=" + index->string());
  process::Launcher launcher;
  return process::execute(launcher, program, kMostOutput).output;
}

}  // namespace

std::optional<fs::path> work_tree_of(const fs::path& path) {
  for (fs::path folder = real_path(path); folder.has_relative_path();
       folder = folder.parent_path()) {
    if (is_there(folder / ".git")) return folder;
  }
  return std::nullopt;
}

std::optional<Revision> revision_of(const fs::path& work_tree) {
  static const Regex head("(?m)^# branch.oid ([0-9a-f]+)$");
  static const Regex change("(?m)^[12u] ");
  try {
    const std::string status = git(work_tree, {"status", "--porcelain=v2", "--branch",
                                               "--no-ahead-behind", "--untracked-files=no"});
    const auto found = head.search(status);
    return found ? std::optional(Revision{std::string(found->back()), change.is_in(status)})
                 : std::nullopt;
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

std::string find_commit(const fs::path& work_tree, const std::string& revision) {
  if (revision.empty() || revision.starts_with('-'))
    throw Mistake(fmt::format("--against '{}' names no commit", revision),
                  "give a branch, a tag or a hash, as in origin/main");
  try {
    return std::string(trim(git(work_tree, {"rev-parse", "--verify", revision + "^{commit}"})));
  } catch (const std::runtime_error& error) {
    throw Mistake(fmt::format("--against {} names no commit: {}", revision, error.what()),
                  "give a branch, a tag or a hash; in CI, fetch it first, since a shallow clone "
                  "has only one");
  }
}

void check_out(const fs::path& work_tree, const std::string& commit, const fs::path& folder) {
  // Unlike `git archive`, this leaves out no file, and unlike `git worktree` it notes nothing in
  // the repository.
  fs::create_directories(folder);
  const fs::path index = folder / ".ikbench-index";
  git(work_tree,
      {"-c", "core.sparseCheckout=false", "--work-tree=" + folder.string(), "read-tree", "-u",
       "--reset", "--no-recurse-submodules", commit},
      index);
  fs::remove(index);
  static const Regex submodule(R"((?s)^160000 commit (\w+)\t(.*))");
  for (const std::string& entry :
       split(git(work_tree, {"ls-tree", "-r", "-d", "-z", commit}), '\0')) {
    const auto found = submodule.search(entry);
    if (found && is_there(work_tree / found->back() / ".git"))
      check_out(work_tree / found->back(), std::string(found->at(1)), folder / found->back());
  }
}

}  // namespace ikbench::app
