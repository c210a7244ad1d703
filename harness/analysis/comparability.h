#pragma once

// Whether two results are of the same thing, and how they differ.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/records/stored_run.h"
#include "harness/types/declaration.h"

namespace ikbench::analysis {

struct KnownParameter {
  ParameterType type = ParameterType::Text;
  Role role = Role::Defining;
  /// Stands in where a record, perhaps an older one, does not have the parameter.
  Json default_value;
  bool yields_to_axis = false;
};

/// Today's declarations, by workload and parameter. What they do not name is defining.
using KnownParameters = std::map<std::string, std::map<std::string, KnownParameter>>;

/// A hash of the benchmark's name, the workload, the defining parameters and the other axes.
std::uint64_t fingerprint(const Plan& plan, const PlannedCase& planned,
                          const KnownParameters& known);

/// One finished case of a run.
struct StoredCase {
  const records::StoredRun* run = nullptr;
  const CaseReport* report = nullptr;

  const PlannedCase& planned() const { return run->plan.cases[report->index]; }
};

/// The defining values that differ although the records, and so the fingerprints, do not show it:
/// those that came from the environment or were redacted.
std::vector<std::string> hidden_differences(const PlannedCase& then, const PlannedCase& now);

/// One of the facts in StoredRun::machine.
struct MachineFact {
  const char* key;
  /// It begins a sentence: "the kernel was 6.1, is 6.8".
  const char* words;
  /// Two machines are the same if their defining facts are. A history may blame any fact for a
  /// step.
  Role role;
};

inline constexpr MachineFact kMachineFacts[] = {
    {"cpu", "the CPU", Role::Defining},
    {"architecture", "the architecture", Role::Defining},
    {"cpu_count", "the number of CPUs", Role::Defining},
    {"simulated", "simulated", Role::Defining},
    {"kernel", "the kernel", Role::UnderTest},
    {"os", "the OS", Role::UnderTest},
    {"governor", "the governor", Role::UnderTest},
    {"huge_pages", "huge pages", Role::Incidental},
    {"gpu_module", "the GPU's kernel module", Role::Incidental},
    {"memory_limit", "the memory limit", Role::Incidental},
    {"variables", "the set of variables", Role::Incidental},
    {"version", "ikbench", Role::Incidental}};

/// It is equal for machines that are the same.
std::string machine_key(const Json& machine);

bool differ(const Json& a, const Json& b);
/// If they differ, adds "`what` was 550.54, is 570.86".
void note(std::vector<std::string>& differences, std::string_view what, const Json& then,
          const Json& now, ParameterType type = ParameterType::Text);

// Each difference names both values: "recorded on H100, this is A100".

std::vector<std::string> machine_differences(const Json& then, const Json& now);
/// What keeps `then` from being a baseline for `now`.
std::vector<std::string> defining_differences(const StoredCase& then, const StoredCase& now,
                                              const KnownParameters& known);
/// What may differ, being under test.
std::vector<std::string> tested_differences(const StoredCase& then, const StoredCase& now,
                                            const KnownParameters& known);

}  // namespace ikbench::analysis
