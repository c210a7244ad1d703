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
    ++counts[is_excused(gate) ? "optional" : std::string(label_of(gate))];
  }
  counts["deselected"] = run.deselected;
  const std::pair<const char*, const char*> words[] = {
      {"FAIL", "failed"},          {"XPASS", "passed against expectation"},
      {"NOT RUN", "not run"},      {"UNPROVEN", "unproven"},
      {"WARN", "warned"},          {"XFAIL", "failed as expected"},
      {"PASS", "passed"},          {"optional", "optional and not run"},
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

Tone tone_of(const GateReport& gate) {
  return gate.effect() == gate.verdict || gate.effect() == Verdict::Fail ? tone_of(gate.effect())
                                                                         : Tone::Doubtful;
}

std::string_view label_of(const GateReport& gate) {
  if (gate.consequence.only_warns && !is_fine(gate) && !is_excused(gate)) return "WARN";
  if (gate.consequence.expects_failure && gate.verdict == Verdict::Fail) return "XFAIL";
  if (gate.consequence.expects_failure && gate.verdict == Verdict::Pass) return "XPASS";
  return name_of(gate.verdict);
}

bool is_fine(const GateReport& gate) {
  return gate.verdict == (gate.consequence.expects_failure ? Verdict::Fail : Verdict::Pass);
}

int precedence_of(const GateReport& gate) {
  const Verdict verdict = label_of(gate) == "WARN" ? Verdict::Unproven
                          : is_excused(gate)       ? gate.verdict
                                                   : gate.effect();
  return static_cast<int>(std::ranges::find(kVerdictOrder, verdict) - std::begin(kVerdictOrder));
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
  return run.exit_code != 0 && gate.effect() != Verdict::Pass && !is_excused(gate);
}

std::string explain(const GateReport& gate) {
  std::vector<std::string> parts{gate.reason};
  if (gate.change && !contains(gate.reason, format_change(*gate.change)))
    parts.front() = fmt::format("change {}{}{}", format_change(*gate.change),
                                gate.reason.empty() ? "" : ": ", gate.reason);
  const Consequence& consequence = gate.consequence;
  if (consequence.expects_failure && gate.verdict == Verdict::Pass)
    parts.emplace_back("it was expected to fail: remove `expect`");
  if (label_of(gate) == "WARN" && gate.verdict != Verdict::Pass)
    parts.front().insert(0, fmt::format("{}: ", name_of(gate.verdict)));
  if (!consequence.reason.empty() && label_of(gate) != "PASS")
    parts.push_back("reason: " + consequence.reason);
  return join(parts, "; ");
}

}  // namespace ikbench::reporters
