#include "harness/analysis/outcome.h"
#include "harness/types/exit_codes.h"

namespace ikbench::analysis {

void Tally::add(const CaseReport& report) {
  measured = measured || report.status == Status::Ok;
  errs = errs || report.status == Status::Error;
}

void Tally::add(const GateReport& gate) {
  const Verdict effect = gate.effect();
  fails = fails || effect == Verdict::Fail;
  lacks = lacks || (effect == Verdict::NotRun && !gate.optional);
  doubts = doubts || effect == Verdict::Unproven;
}

Outcome Tally::outcome() const {
  if (fails) return Outcome::Fail;
  if (errs) return Outcome::Error;
  if (lacks || !measured) return Outcome::NotRun;
  return doubts ? Outcome::Unproven : Outcome::Pass;
}

void conclude(JudgedRun& run, std::optional<int> signal, bool allow_unproven) {
  Tally tally{.errs = !run.faults.empty()};
  for (const CaseReport& report : run.cases) tally.add(report);
  for (const GateReport& gate : run.gates) tally.add(gate);
  run.outcome = signal ? Outcome::Interrupted : tally.outcome();
  // In the order of the enumerators.
  const std::array codes{0,           kFoundFault,
                         kFault,      allow_unproven ? 0 : kNothingRan,
                         kNothingRan, 128 + signal.value_or(0)};
  run.exit_code = codes.at(static_cast<std::size_t>(run.outcome));
}

JudgedRun with_faults(JudgedRun run, const std::vector<std::string>& faults) {
  run.faults.insert(run.faults.end(), faults.begin(), faults.end());
  if (run.outcome != Outcome::Interrupted) conclude(run, std::nullopt, false);
  return run;
}

}  // namespace ikbench::analysis
