#pragma once

// What `ikbench noise` prints.

#include <cstddef>
#include <string>
#include <vector>
#include "harness/types/judged_run.h"
#include "harness/types/noise.h"

namespace ikbench::reporters {

std::string noise_console(const std::vector<Noise>& rows, const JudgedRun& run, std::size_t rounds);
std::string noise_json(const std::vector<Noise>& rows, const JudgedRun& run, std::size_t rounds);

}  // namespace ikbench::reporters
