#include "harness/cli/commands.h"
#include "harness/cli/planning.h"
#include "harness/cli/terminal.h"
#include "harness/core/diagnostic.h"

namespace ikbench::cli {

int list(const Selection& selection, const Registry& registry) {
  const std::optional<Plan> plan = plan_for(selection, registry);
  if (!plan) return kBadUsage;
  std::string ids;
  std::string last_reason;
  for (const PlannedCase& planned : plan->cases) {
    ids.append(planned.id).append(1, '\n');
    if (planned.status == Status::Ok || planned.reason == last_reason) continue;
    last_reason = planned.reason;
    print_error(
        render({.is_error = false, .message = planned.id + " cannot run here: " + planned.reason}));
  }
  print_output(ids);
  return 0;
}

}  // namespace ikbench::cli
