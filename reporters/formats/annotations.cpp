#include "reporters/formats/annotations.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "reporters/causes.h"
#include "reporters/changes.h"
#include "reporters/layout.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

/// GitHub shows this many errors of a step, and as many warnings and notices.
constexpr std::size_t kMostAnnotations = 10;
constexpr std::size_t kMostCases = 5;
constexpr std::size_t kLongestTitle = 200;
constexpr std::size_t kLongestLine = 500;

/// The runner undoes exactly these, and no other percent sequence.
std::string property(std::string_view text) {
  return percent_encode(text, "%\r\n:,");
}

std::string command(std::string_view level, const std::string& place, const std::string& title,
                    std::vector<std::string> lines) {
  for (std::string& line : lines) line = shorten(printable_lines(line), kLongestLine);
  return fmt::format("::{} {}title={}::{}\n", level, place,
                     property(shorten(printable(title), kLongestTitle)),
                     percent_encode(join(lines, "\n"), "%\r\n"));
}

/// The properties that put an annotation on its line. Outside the repository, it adds a line.
std::string place_of(const SourcePosition& position, const RepositoryPath& repository_path,
                     std::vector<std::string>& lines) {
  if (position.line == 0) return "";
  if (const std::optional<std::string> path = repository_path(position.file))
    return fmt::format("file={},line={},", property(*path), position.line);
  lines.push_back("at " + spell(position));
  return "";
}

std::string title_of(const JudgedRun& run) {
  return fmt::format("{}: {}", name_of(run.outcome), join(run.suites, ", "));
}

std::string annotate(const Cause& cause, const JudgedRun& run,
                     const RepositoryPath& repository_path) {
  std::vector<std::string> lines{cause.text};
  if (!cause.next_step.empty()) lines.push_back("Next: " + cause.next_step);
  lines.push_back("Stopped: " + cause.stopped);
  const std::string place = place_of(cause.position, repository_path, lines);
  return command("error", place, title_of(run), std::move(lines));
}

std::string annotate(const GateGroup& group, std::string_view level,
                     const RepositoryPath& repository_path) {
  const GateReport& gate = *group.front();
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(group.size(), kMostCases); ++i)
    lines.push_back((group[i]->case_id ? *group[i]->case_id + ": " : "") + explain(*group[i]));
  if (group.size() > kMostCases)
    lines.push_back(fmt::format("and {} more", group.size() - kMostCases));

  const std::string place = place_of(gate.position, repository_path, lines);
  return command(level, place, fmt::format("{}: {}", label_of(gate), gate.name), std::move(lines));
}

/// What went wrong that no gate stands for.
std::vector<std::string> troubles_of(const JudgedRun& run) {
  std::vector<std::string> lines;
  for (const std::string& fault : run.faults) {
    if (lines.size() < kMostCases) lines.push_back(fault);
  }
  for (const CaseReport& report : run.cases) {
    if (report.status == Status::Error && report.reason != kSeeCause && lines.size() < kMostCases)
      lines.push_back(report.id + ": " + report.reason);
  }
  return lines;
}

}  // namespace

std::string github_annotations(const JudgedRun& run, const RepositoryPath& repository_path) {
  const ExplainedRun explained(run);
  std::vector<GateGroup> groups = group_gates(explained.rest());
  for (GateGroup& group : groups)
    std::erase_if(group, [](const GateReport* gate) { return gate->reason == kSeeCause; });
  std::erase_if(groups, [](const GateGroup& group) {
    return group.empty() || is_fine(*group.front()) || is_excused(*group.front());
  });

  std::string text;
  for (const Cause& cause : explained.causes()) text += annotate(cause, run, repository_path);
  std::size_t room = kMostAnnotations - explained.causes().size();
  std::vector<std::string> lines = troubles_of(explained.rest());
  if (run.exit_code != 0 &&
      ((std::ranges::none_of(groups, [&](auto& group) { return is_red(*group.front(), run); }) &&
        text.empty()) ||
       !lines.empty() || run.outcome == Outcome::Interrupted)) {
    lines.insert(lines.begin(), count_results(run));
    text += command("error", "", title_of(run), std::move(lines));
    --room;
  }
  groups.resize(std::min(groups.size(), room));
  for (const GateGroup& group : groups)
    text += annotate(group, is_red(*group.front(), run) ? "error" : "warning", repository_path);
  std::vector<Remark> notes = CaseNotes(run).remarks();
  notes.resize(std::min(notes.size(), kMostAnnotations));
  for (const Remark& note : notes)
    text += command("notice", "", title_of(run), {note.text, note.name_cases()});
  return text;
}

}  // namespace ikbench::reporters
