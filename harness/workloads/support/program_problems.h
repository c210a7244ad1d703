#pragma once

#include <ikbench/interface.h>

#include <vector>

#include "harness/os/process/program.h"

namespace ikbench::process {

/// The mistakes in the parameters `run` and `env` that show without looking at the machine.
std::vector<Problem> program_problems(const Json& run, const Json& env);

/// Records which program was measured.
void describe_program(const Program& program, const std::optional<std::string>& sha256,
                      Result& result);

}  // namespace ikbench::process
