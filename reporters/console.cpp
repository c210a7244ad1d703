#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/core/text.h"
#include "reporters/console_cases.h"
#include "reporters/reporters.h"

namespace ikbench::reporters {
namespace {

/// For each gate and verdict.
constexpr std::size_t kMostPassesShown = 4;
constexpr std::size_t kMostOthersShown = 20;
constexpr std::size_t kGateIndent = 12;

/// What a reader came for stands first.
constexpr Verdict kVerdictOrder[] = {Verdict::Fail, Verdict::NotRun, Verdict::Unproven,
                                     Verdict::Pass};

using Verdicts = std::vector<const GateReport*>;

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::Pass   ? Tone::Good
         : verdict == Verdict::Fail ? Tone::Bad
                                    : Tone::Doubtful;
}

Tone tone_of(Outcome outcome) {
  if (outcome == Outcome::Pass) return Tone::Good;
  return outcome == Outcome::Fail || outcome == Outcome::Error ? Tone::Bad : Tone::Doubtful;
}

std::string count_gates(const JudgedRun& run) {
  std::map<std::string, std::size_t> counts;
  for (const GateReport& gate : run.gates) {
    const bool excused = gate.optional && gate.verdict == Verdict::NotRun;
    ++counts[excused ? "optional" : std::string(name_of(gate.verdict))];
  }
  counts["deselected"] = run.deselected;
  const std::pair<const char*, const char*> words[] = {{"FAIL", "failed"},
                                                       {"NOT RUN", "not run"},
                                                       {"UNPROVEN", "unproven"},
                                                       {"PASS", "passed"},
                                                       {"optional", "optional and not run"},
                                                       {"deselected", "deselected"}};
  std::vector<std::string> parts;
  for (const auto& [key, word] : words) {
    if (counts[key] == 0) continue;
    parts.push_back(fmt::format(
        "{} {}", parts.empty() ? count_of(counts[key], "gate") : std::to_string(counts[key]),
        word));
  }
  return parts.empty() ? "no gates" : join(parts, ", ");
}

std::string count_cases(const JudgedRun& run) {
  const auto count = [&](Status status) {
    return static_cast<std::size_t>(std::ranges::count(run.cases, status, &CaseReport::status));
  };
  std::string text = count_of(count(Status::Ok), "case") + " measured";
  if (const std::size_t n = count(Status::Error)) text += fmt::format(", {} in error", n);
  if (const std::size_t n = count(Status::Skipped)) text += fmt::format(", {} skipped", n);
  if (run.unfinished > 0) text += fmt::format(", {} unfinished", run.unfinished);
  return text;
}

std::string describe_gate(Verdicts verdicts, const Style& style) {
  const GateReport& gate = *verdicts.front();
  const std::string_view word = name_of(gate.verdict);
  std::string title = gate.name;
  if (gate.optional && gate.verdict == Verdict::NotRun) title += " (optional)";
  if (gate.position.line != 0)
    title += fmt::format("  ({}:{})", gate.position.file, gate.position.line);
  std::string text =
      wrap("  " + style.paint(tone_of(gate.verdict), word) + pad("", kGateIndent - 2 - word.size()),
           kGateIndent, title);
  if (!gate.text.empty() && gate.text != gate.name) text += wrap("", kGateIndent, gate.text);

  const std::size_t total = verdicts.size();
  const std::size_t room = gate.verdict == Verdict::Pass ? kMostPassesShown : kMostOthersShown;
  if (total > room) {
    std::ranges::stable_sort(verdicts, {},
                             [](const GateReport* each) { return each->margin.value_or(0); });
    verdicts.resize(room);
  }
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (verdicts[i]->case_id) text += wrap("", kGateIndent, *verdicts[i]->case_id);
    const bool shared = i + 1 < verdicts.size() && verdicts[i + 1]->reason == verdicts[i]->reason;
    if (!shared && !verdicts[i]->reason.empty())
      text += wrap("", kGateIndent + 2, verdicts[i]->reason);
  }
  if (total > room) {
    text += wrap(
        "", kGateIndent,
        fmt::format("and {} more{}", total - room, gate.margin ? ", with better margins" : ""));
  }
  return text;
}

std::string describe_gates(const JudgedRun& run, const Style& style) {
  std::string text;
  for (const Verdict verdict : kVerdictOrder) {
    std::vector<Verdicts> groups;
    std::map<std::string, std::size_t> places;
    for (const GateReport& gate : run.gates) {
      if (gate.verdict != verdict) continue;
      const auto [place, fresh] =
          places.emplace(spell(gate.position) + gate.name + gate.text, groups.size());
      if (fresh) groups.emplace_back();
      groups[place->second].push_back(&gate);
    }
    for (Verdicts& group : groups) text += describe_gate(std::move(group), style);
  }
  return text;
}

}  // namespace

std::string console_report(const JudgedRun& run, const Presentation& presentation) {
  const Style& style = presentation.style;
  const std::string verdict = style.paint(tone_of(run.outcome), name_of(run.outcome)) + "  ";
  const std::size_t verdict_width = name_of(run.outcome).size() + 2;
  std::string text =
      wrap(verdict, verdict_width,
           fmt::format("{}: {}; {}", join(run.suites, ", "), count_gates(run), count_cases(run)));
  if (!run.gates.empty()) text += "\nGates\n" + describe_gates(run, style);
  if (!run.cases.empty())
    text += "\nCases (median [95% interval])\n" + describe_cases(run.cases, style);

  text += "\n" + wrap("Machine   ", 10, run.machine);
  for (const auto& [name, value] : run.labels) text += wrap("Label     ", 10, name + "=" + value);
  for (const std::string& note : run.limitations) text += wrap("Note      ", 10, note);
  for (const std::string& fault : run.faults)
    text += wrap(style.paint(Tone::Bad, "Error") + "     ", 10, fault);
  if (run.id)
    text += fmt::format("Evidence  {}/{}\n", printable(presentation.runs_folder), *run.id);
  const bool forgiven = run.outcome == Outcome::Unproven && run.exit_code == 0;
  return text +
         wrap(verdict, verdict_width,
              fmt::format("in {}, exit {}{}", format_quantity(run.duration.count(), unit::kSeconds),
                          run.exit_code, forgiven ? " (--allow-unproven)" : ""));
}

}  // namespace ikbench::reporters
