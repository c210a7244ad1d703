#include "harness/os/affinity.h"

#include <sched.h>

namespace ikbench {
namespace {

/// Room for 8,192 CPUs, the most that Linux supports; one cpu_set_t holds 1,024.
struct CpuMask {
  cpu_set_t sets[8] = {};
};

bool allow_cpus(const std::vector<int>& cpus) {
  CpuMask mask;
  for (const int cpu : cpus) CPU_SET_S(static_cast<std::size_t>(cpu), sizeof mask, mask.sets);
  return ::sched_setaffinity(0, sizeof mask, mask.sets) == 0;
}

}  // namespace

std::vector<int> allowed_cpus() {
  CpuMask mask;
  std::vector<int> cpus;
  if (::sched_getaffinity(0, sizeof mask, mask.sets) != 0) return {0};
  const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.sets));
  for (std::size_t cpu = 0; cpus.size() < count; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.sets)) cpus.push_back(static_cast<int>(cpu));
  }
  return cpus;
}

ThreadAffinity::ThreadAffinity(const std::vector<int>& cpus)
    : previous_(allowed_cpus()), applied_(allow_cpus(cpus)) {}

ThreadAffinity::~ThreadAffinity() {
  if (applied_) allow_cpus(previous_);
}

}  // namespace ikbench
