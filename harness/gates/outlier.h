#pragma once

// Outlier gates: each value against the median and spread of its siblings.

#include <string>
#include <vector>

#include "harness/gates/judge.h"
#include "harness/types/plan.h"

namespace ikbench::gates {

/// Itself included. With two, nothing tells which one is wrong.
inline constexpr std::size_t kFewestSiblings = 3;

/// "bandwidth is at most 10% below the median across device".
std::string describe(const Outlier& outlier);

/// A judgement for each of `values`, which are of like hardware.
std::vector<Judgement> judge(const Outlier& outlier, const std::vector<double>& values,
                             const std::string& unit);

}  // namespace ikbench::gates
