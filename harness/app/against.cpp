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
/// The file that marks a tree as built.
constexpr const char* kStamp = "built";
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

bool is_virtual_python(const fs::path& program) {
  return program.filename().native().starts_with("python") &&
         is_file(program.parent_path().parent_path() / "pyvenv.cfg");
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
  const fs::path stamp = home_ / kStamp;
  ::flock(lock_.get(), is_there(stamp) ? LOCK_SH : LOCK_EX);
  if (is_there(stamp)) {
    observer_.inform(fmt::format("Reusing {} in {}", name, printable(tree_.native())));
  } else {
    observer_.inform(fmt::format("{} {} in {}", commands.empty() ? "Checking out" : "Building",
                                 name, printable(tree_.native())));
    build_start_ = fs::file_time_type::clock::now();
    fs::remove_all(tree_);
    check_out(work_tree_, commit_, tree_);
    const auto in_base = [&](const Json& command) {
      return relocate({.type = ParameterType::Command}, command);
    };
    run_builds(list_of(commands, in_base), "the commit " + name, home_ / "base.log");
    std::ofstream(stamp) << commit_ << '\n';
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
    // The work tree may be named through a link, as the shell's PWD may be.
    if (const fs::path path = part; path.is_absolute() && !contains(part, work_tree_.native())) {
      const std::string real = real_path(is_folder(path) ? path : path.parent_path()).native();
      if ((real + "/").starts_with(work_tree_.native() + "/"))
        part = is_folder(path) ? real : (real / path.filename()).string();
    }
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
  if (spec.type == ParameterType::Environment) return moved_environment(std::move(value));
  if (value.is_null()) return value;
  if (spec.type == ParameterType::Path) return moved(as_text(value), spec.role == Role::UnderTest);
  if (spec.type != ParameterType::Command) return value;

  const fs::path folder = as_text(value, "folder");
  const fs::path base_folder = moved(folder, true);
  fs::create_directories(base_folder);  // The suite may be newer than the commit.
  value["folder"] = base_folder.string();
  Json::array_t& words = as_list(value["arguments"]);
  const std::string program = as_text(words.front());
  // One that has a default is a tool, as an interpreter is.
  const bool is_tool = spec.default_value.has_value() || is_virtual_python(folder / program);
  for (Json& word : words) {
    word = moved(as_text(word), &word == words.data() && !is_tool);
    refuse_shared_output(as_text(word));
  }
  if (is_tool && contains(program, "/") && !is_there(base_folder / as_text(words.front())))
    words.front() = (folder / program).string();
  return value;
}

Json CommitTree::moved_environment(Json variables) const {
  if (variables.is_object()) {
    for (auto& [name, text] : as_map(variables)) text = moved(as_text(text), false);
  }
  // An inherited PATH, PYTHONPATH or LD_LIBRARY_PATH would lead to the work tree's code.
  for (const std::string& entry : own_environment()) {
    const std::string name = entry.substr(0, entry.find('='));
    if (!name.ends_with("PATH") || !lookup(variables, name).is_null()) continue;
    const std::string own = environment_variable(name);
    if (std::string other = moved(own, false); contains(other, tree_.native()))
      variables[name] = std::move(other);
  }
  return variables;
}

void CommitTree::refuse_shared_output(const fs::path& path) const {
  if (!build_start_ || !path.is_absolute() || !is_file(path) ||
      contains(path.native(), tree_.native()) || contains(path.native(), work_tree_.native()) ||
      fs::last_write_time(path) < *build_start_)
    return;
  fs::remove(home_ / kStamp);  // Only a fresh build shows this.
  throw Mistake(
      fmt::format("both trees' `build` writes {}, so the change would be compared with itself",
                  path.native()),
      "build into a folder inside the work tree");
}

}  // namespace ikbench::app
