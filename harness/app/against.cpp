#include "harness/app/against.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <fstream>

#include "harness/app/git.h"
#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/os/environment.h"
#include "harness/os/files.h"
#include "harness/runner/steps.h"

namespace ikbench::app {
namespace {

namespace fs = std::filesystem;

/// For each work tree. Those that were used longest ago are removed.
constexpr std::size_t kMostTrees = 4;
constexpr Seconds kLongestBuild{24 * 3600};

fs::path cache_folder() {
  if (const fs::path named = environment_variable("XDG_CACHE_HOME"); named.is_absolute())
    return named;
  if (const fs::path home = environment_variable("HOME"); home.is_absolute())
    return home / ".cache";
  throw Mistake("--against has nowhere to build the other commit", "set HOME or XDG_CACHE_HOME");
}

Descriptor open_lock(const fs::path& home) {
  return Descriptor(::open((home / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
}

void remove_old_trees(const fs::path& folder) {
  std::error_code ignored;
  auto homes = list_of(entries_of(folder), [&](const fs::path& home) {
    return std::pair(fs::last_write_time(home, ignored), home);
  });
  std::ranges::sort(homes, std::greater());
  for (std::size_t i = kMostTrees; i < homes.size(); ++i) {
    const Descriptor lock = open_lock(homes[i].second);
    if (::flock(lock.get(), LOCK_EX | LOCK_NB) == 0) fs::remove_all(homes[i].second, ignored);
  }
}

/// A build's last lines seldom say more than that it stopped.
std::string quote_errors(const process::Execution& build) {
  constexpr std::size_t kMostLines = 3;
  static const Regex is_error(R"((?i)\berror\b(\[\w+\])?( [A-Z]+\d+)?:|undefined reference)");
  std::vector<std::string> lines = split(build.errors + "\n" + build.output, '\n');
  std::erase_if(lines, [](const std::string& line) { return !is_error.is_in(line); });
  if (lines.empty()) return process::last_words(build);
  return ": " + join(list_of(first_of(lines, kMostLines), process::quote_end), " | ");
}

}  // namespace

CommitTree::CommitTree(fs::path work_tree, const std::string& revision, Observer& observer)
    : work_tree_(std::move(work_tree)),
      commit_(find_commit(work_tree_, revision)),
      observer_(observer),
      home_(cache_folder() / "ikbench/trees" / sha256_of(work_tree_.native()).substr(0, 12)) {}

void CommitTree::build(const std::vector<Json>& commands) {
  // Another build may leave files that this one would take for its own, so each has a tree.
  const std::string name = commit_.substr(0, Revision::kShown);
  home_ /= name + "-" + sha256_of(canonical_json(commands)).substr(0, 8);
  tree_ = home_ / work_tree_.filename();
  fs::create_directories(home_);
  lock_ = open_lock(home_);
  const fs::path stamp = home_ / "built";
  ::flock(lock_.get(), is_there(stamp) ? LOCK_SH : LOCK_EX);
  if (is_there(stamp)) {
    observer_.inform(fmt::format("Reusing {} in {}", name, printable(tree_.native())));
  } else {
    observer_.inform(fmt::format("{} {} in {}", commands.empty() ? "Checking out" : "Building",
                                 name, printable(tree_.native())));
    fs::remove_all(tree_);
    check_out(work_tree_, commit_, tree_);
    const auto in_base = [&](const Json& command) {
      return relocate({.type = ParameterType::Command}, command);
    };
    run_builds(list_of(commands, in_base), "the commit " + name, home_ / "base.log");
    std::ofstream{stamp};
    ::flock(lock_.get(), LOCK_SH);
  }
  fs::last_write_time(home_, fs::file_time_type::clock::now());
  remove_old_trees(home_.parent_path());
  if (!commands.empty()) observer_.inform("Building the work tree");
  run_builds(commands, "the work tree", home_ / "change.log");
}

void CommitTree::run_builds(const std::vector<Json>& commands, const std::string& what,
                            const fs::path& log) const {
  std::ofstream file(log);
  for (const Json& command : commands) {
    std::string failure;
    try {
      runner::Worker worker;
      const process::Execution build = runner::run_step(worker, command, kLongestBuild);
      file << build.output << build.errors;
      if (build.report.status == 0) continue;
      failure =
          fmt::format("`build` {}{}; its output is in {}",
                      describe_wait_status(build.report.status), quote_errors(build), log.native());
    } catch (const runner::CaseEnded& ended) {
      failure = ended.what();
    }
    throw std::runtime_error(
        evidence::Redactor().text(fmt::format("{} does not build: {}", what, failure)));
  }
}

std::string CommitTree::moved(const std::string& text, bool always) const {
  // A list of paths has colons, and an option a name before its path.
  std::vector<std::string> parts = split(text, ':');
  for (std::string& part : parts) {
    const std::size_t start = (part + "/").find(work_tree_.native() + "/");
    if (start == std::string::npos ||
        (start > 0 && is_word_char(part[start - 1]) && !part.starts_with('-')))
      continue;
    const std::string path = tree_.native() + part.substr(start + work_tree_.native().size());
    if (always || is_there(path) || contains(path.substr(tree_.native().size()), " "))
      part = replace_all(std::move(part), work_tree_.native(), tree_.native());
  }
  return join(parts, ":");
}

// What only the work tree has, such as data that git ignores, serves both. The program under test
// never does: the change would then be compared with itself.
Json CommitTree::relocate(const ParameterSpec& spec, Json value) const {
  if (spec.type == ParameterType::Path) return moved(as_text(value), false);
  if (spec.type == ParameterType::Environment) {
    for (auto& [name, text] : as_map(value)) text = moved(as_text(text), false);
  }
  if (spec.type != ParameterType::Command) return value;

  const fs::path folder = as_text(value, "folder");
  const fs::path base_folder = moved(folder, true);
  fs::create_directories(base_folder);  // The suite may be newer than the commit.
  value["folder"] = base_folder.string();
  // One that has a default is a tool, as an interpreter is.
  const bool is_tool = spec.default_value.has_value();
  Json::array_t& words = as_list(value["arguments"]);
  for (Json& word : words) word = moved(as_text(word), &word == words.data() && !is_tool);
  if (const std::string program = as_text(words.front());
      is_tool && contains(program, "/") && !is_there(base_folder / program))
    words.front() = (folder / program).string();
  return value;
}

}  // namespace ikbench::app
