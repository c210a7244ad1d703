#include "reporters/annotations.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/text.h"
#include "reporters/layout.h"
#include "reporters/summary.h"

namespace ikbench::reporters {
namespace {

/// GitHub shows this many errors of a step, and as many warnings.
constexpr std::size_t kMostAnnotations = 10;
constexpr std::size_t kMostCases = 5;
constexpr std::size_t kLongestTitle = 200;
constexpr std::size_t kLongestLine = 500;

/// The runner undoes exactly these, and no other percent sequence.
std::string encode(std::string_view text, std::string_view special) {
  std::string out;
  for (const char c : text) {
    out += special.find(c) == std::string_view::npos ? std::string(1, c)
                                                     : fmt::format("%{:02X}", static_cast<int>(c));
  }
  return out;
}

std::string property(std::string_view text) {
  return encode(text, "%\r\n:,");
}

std::string command(std::string_view level, const std::string& place, const std::string& title,
                    std::vector<std::string> lines) {
  for (std::string& line : lines) line = shorten(printable_lines(line), kLongestLine);
  return fmt::format("::{} {}title={}::{}\n", level, place,
                     property(shorten(printable(title), kLongestTitle)),
                     encode(join(lines, "\n"), "%\r\n"));
}

std::string annotate(const GateGroup& group, std::string_view level,
                     const RepositoryPath& repository_path) {
  const GateReport& gate = *group.front();
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < std::min(group.size(), kMostCases); ++i)
    lines.push_back((group[i]->case_id ? *group[i]->case_id + ": " : "") + explain(*group[i]));
  if (group.size() > kMostCases)
    lines.push_back(fmt::format("and {} more", group.size() - kMostCases));

  std::string place;
  if (gate.position.line != 0) {
    if (const std::optional<std::string> path = repository_path(gate.position.file)) {
      place = fmt::format("file={},line={},", property(*path), gate.position.line);
    } else {
      lines.push_back("at " + spell(gate.position));
    }
  }
  return command(level, place, fmt::format("{}: {}", name_of(gate.verdict), gate.name),
                 std::move(lines));
}

/// What went wrong that no gate stands for.
std::vector<std::string> troubles_of(const JudgedRun& run) {
  std::vector<std::string> lines;
  for (const std::string& fault : run.faults) {
    if (lines.size() < kMostCases) lines.push_back(fault);
  }
  for (const CaseReport& report : run.cases) {
    if (report.status == Status::Error && lines.size() < kMostCases)
      lines.push_back(report.id + ": " + report.reason);
  }
  return lines;
}

}  // namespace

std::string github_annotations(const JudgedRun& run, const RepositoryPath& repository_path) {
  std::vector<GateGroup> groups = group_gates(run);
  std::erase_if(groups, [](const GateGroup& group) {
    return group.front()->verdict == Verdict::Pass || is_excused(*group.front());
  });

  std::string text;
  std::size_t room = kMostAnnotations;
  std::vector<std::string> lines = troubles_of(run);
  if (run.exit_code != 0 &&
      (groups.empty() || !lines.empty() || run.outcome == Outcome::Interrupted)) {
    lines.insert(lines.begin(), count_results(run));
    text = command("error", "", fmt::format("{}: {}", name_of(run.outcome), join(run.suites, ", ")),
                   std::move(lines));
    --room;
  }
  groups.resize(std::min(groups.size(), room));
  for (const GateGroup& group : groups)
    text += annotate(group, is_red(*group.front(), run) ? "error" : "warning", repository_path);
  return text;
}

}  // namespace ikbench::reporters
