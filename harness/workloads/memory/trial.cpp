#include "harness/workloads/memory/trial.h"

#include <algorithm>
#include <array>

namespace ikbench::memory {
namespace {

constexpr std::size_t kRounds = 5;
constexpr std::size_t kLeastWindow = 128 << 20;

}  // namespace

std::size_t trial_windows(std::size_t share) {
  return std::max<std::size_t>(1, share / kLeastWindow);
}

std::vector<Seconds> run_trial(std::size_t candidates, std::size_t windows, const TrialPass& pass) {
  std::vector<std::array<Seconds, kRounds>> times(candidates);
  std::size_t passes = 0;
  for (std::size_t round = 0; round < kRounds; ++round) {
    for (std::size_t turn = 0; turn < candidates; ++turn) {
      const std::size_t candidate = (round + turn) % candidates;
      times[candidate][round] = pass(candidate, passes++ % windows);
    }
  }
  std::vector<Seconds> medians;
  medians.reserve(candidates);
  for (auto& rounds : times) {
    std::ranges::sort(rounds);
    medians.push_back(rounds[kRounds / 2]);
  }
  return medians;
}

}  // namespace ikbench::memory
