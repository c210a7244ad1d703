#include "harness/analysis/outcome.h"

#include <algorithm>

namespace ikbench::analysis {
namespace {

Outcome outcome_of(const JudgedRun& run) {
  const auto any_gate = [&](Verdict verdict) {
    return std::ranges::any_of(run.gates, [&](const GateReport& gate) {
      return gate.verdict == verdict && !(gate.optional && verdict == Verdict::NotRun);
    });
  };
  const auto any_case = [&](Status status) {
    return std::ranges::find(run.cases, status, &CaseReport::status) != run.cases.end();
  };
  if (any_gate(Verdict::Fail)) return Outcome::Fail;
  if (any_case(Status::Error) || !run.faults.empty()) return Outcome::Error;
  if (any_gate(Verdict::NotRun) || !any_case(Status::Ok)) return Outcome::NotRun;
  return any_gate(Verdict::Unproven) ? Outcome::Unproven : Outcome::Pass;
}

}  // namespace

void conclude(JudgedRun& run, std::optional<int> signal, bool allow_unproven) {
  run.outcome = signal ? Outcome::Interrupted : outcome_of(run);
  switch (run.outcome) {
    case Outcome::Interrupted: run.exit_code = 128 + *signal; break;
    case Outcome::Fail: run.exit_code = 1; break;
    case Outcome::Error: run.exit_code = 4; break;
    case Outcome::NotRun: run.exit_code = 3; break;
    case Outcome::Unproven: run.exit_code = allow_unproven ? 0 : 3; break;
    case Outcome::Pass: run.exit_code = 0; break;
  }
}

}  // namespace ikbench::analysis
