#include "harness/runner/discovery.h"

#include <algorithm>

#include "harness/runner/messages.h"
#include "harness/runner/worker.h"

namespace ikbench::runner {

Discovery discover(const Workload& workload, const std::string& parameter, const Json& parameters,
                   std::optional<Seconds> timeout) {
  constexpr Seconds kLongest{60};
  try {
    Json request = request_for(Step::Discover, workload, {parameters});
    request["parameter"] = parameter;
    const Deadline deadline(std::min(timeout.value_or(kLongest), kLongest));
    return {as_texts(Worker().call(request, deadline).body, "values")};
  } catch (const std::exception& error) {
    const auto* ended = dynamic_cast<const CaseEnded*>(&error);
    if (ended != nullptr && ended->status() == Status::Skipped)
      return {{}, Status::Skipped, error.what(), ended->applies()};
    return {{}, Status::Error, "discovering `" + parameter + "`: " + error.what()};
  }
}

}  // namespace ikbench::runner
