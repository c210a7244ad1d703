#include "harness/runner/sameness.h"

#include "harness/core/json.h"
#include "harness/core/service.h"

namespace ikbench::runner {
namespace {

/// The settings, with the program of their command named by the hash in `effective`.
Value with_hashed_program(Value settings, const Value& effective) {
  if (!effective["sha256"].is_text() || !settings.is_map()) return settings;
  for (auto& [name, value] : settings.map()) {
    if (!value["arguments"].is_list() || !value["folder"].is_text()) continue;
    Value::List arguments = value["arguments"].list();
    arguments.at(0) = effective["sha256"];
    value.set("arguments", std::move(arguments));
  }
  return settings;
}

std::string what_ran(const Plan& plan, const RunningCase& variant) {
  const Value& effective = variant.measurement.result.effective;
  Value settings = with_hashed_program(plan.parameters_of(variant.planned), effective);
  settings.set(kService, with_hashed_program(settings[kService], effective[kService]));
  return canonical_json(settings);
}

}  // namespace

std::optional<std::string> describe_sameness(const Plan& plan, const RunningCase& baseline,
                                             const RunningCase& candidate) {
  if (!baseline.is_ok() || !candidate.is_ok() ||
      what_ran(plan, baseline) != what_ran(plan, candidate)) {
    return std::nullopt;
  }
  const Value& effective = baseline.measurement.result.effective;
  if (!effective["sha256"].is_text() && !effective[kService]["sha256"].is_text())
    return "both variants have the same settings, so the code is compared with itself";
  const bool is_a_copy =
      plan.parameters_of(baseline.planned) != plan.parameters_of(candidate.planned);
  return std::string(
             "both variants run the same program with the same settings, so the code is compared "
             "with itself") +
         (is_a_copy ? ", unless each copy loads other files from beside it" : "");
}

}  // namespace ikbench::runner
