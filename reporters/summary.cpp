#include "reporters/summary.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <map>

#include "harness/base/text.h"

namespace ikbench::reporters {
namespace {

/// What a reader came for stands first.
constexpr Verdict kVerdictOrder[] = {Verdict::Fail, Verdict::NotRun, Verdict::Unproven,
                                     Verdict::Pass};

std::string count_gates(const JudgedRun& run) {
  std::map<std::string, std::size_t> counts;
  for (const GateReport& gate : run.gates) {
    ++counts[is_excused(gate) ? "optional" : std::string(name_of(gate.verdict))];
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

}  // namespace

std::string count_results(const JudgedRun& run) {
  return count_gates(run) + "; " + count_cases(run);
}

std::string describe_exit(const JudgedRun& run) {
  const bool forgiven = run.outcome == Outcome::Unproven && run.exit_code == 0;
  return fmt::format("in {}, exit {}{}", format_quantity(run.duration.count(), unit::kSeconds),
                     run.exit_code, forgiven ? " (--allow-unproven)" : "");
}

std::string spell_time(std::chrono::system_clock::time_point time, const char* format) {
  return fmt::format(fmt::runtime(fmt::format("{{:{}}}", format)),
                     fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

std::optional<std::string> end_time(const JudgedRun& run) {
  if (std::chrono::system_clock::to_time_t(run.ended) == 0) return std::nullopt;
  return spell_time(run.ended);
}

Tone tone_of(Verdict verdict) {
  return verdict == Verdict::Pass   ? Tone::Good
         : verdict == Verdict::Fail ? Tone::Bad
                                    : Tone::Doubtful;
}

Tone tone_of(Outcome outcome) {
  if (outcome == Outcome::Pass) return Tone::Good;
  return outcome == Outcome::Fail || outcome == Outcome::Error ? Tone::Bad : Tone::Doubtful;
}

int precedence_of(const GateReport& gate) {
  return static_cast<int>(std::ranges::find(kVerdictOrder, gate.verdict) -
                          std::begin(kVerdictOrder));
}

std::vector<GateGroup> group_gates(const JudgedRun& run) {
  GateGroup gates = list_of(run.gates, [](const GateReport& gate) { return &gate; });
  std::ranges::stable_sort(gates, {}, [](const GateReport* gate) { return precedence_of(*gate); });
  return group_by(std::move(gates), [](const GateReport* gate) {
    return std::pair(gate->verdict, spell(gate->position) + gate->name + gate->text);
  });
}

bool is_excused(const GateReport& gate) {
  return gate.optional && gate.verdict == Verdict::NotRun;
}

bool is_red(const GateReport& gate, const JudgedRun& run) {
  return run.exit_code != 0 && gate.verdict != Verdict::Pass && !is_excused(gate);
}

std::string explain(const GateReport& gate) {
  if (!gate.change) return gate.reason;
  const std::string change = format_change(*gate.change);
  if (gate.reason.find(change) != std::string::npos) return gate.reason;
  return fmt::format("change {}{}{}", change, gate.reason.empty() ? "" : ": ", gate.reason);
}

}  // namespace ikbench::reporters
