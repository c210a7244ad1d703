#pragma once

#include <ikbench/json.h>

#include <optional>
#include <string>

#include "harness/types/registry.h"

namespace ikbench::app {

struct DoctorOptions {
  std::optional<int> pid;
  std::string timeout = "20s";
};

/// The redacted report, as `--json` prints it. Throws Mistake.
Json examine_machine(const DoctorOptions& options, const Registry& registry);

}  // namespace ikbench::app
