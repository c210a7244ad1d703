#pragma once

#include <ikbench/units.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "harness/platform/topology.h"

namespace ikbench::memory {

/// One thread on each of some CPUs, doing a job together. The thread that makes the team is its
/// member 0, and stays pinned while the team lives.
class Team {
 public:
  /// It must not throw.
  using Job = std::function<void(std::size_t member)>;

  explicit Team(const std::vector<int>& cpus);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  std::size_t size() const { return size_; }
  /// False if the system refused to pin a member.
  bool pinned() const { return pinned_; }

  /// Gives the time from the members' common start until the last has finished. They sleep between
  /// jobs, and the clock starts only once all are awake.
  Seconds run(const Job& job);

 private:
  void serve(std::size_t member, int cpu);
  void dismiss();

  std::size_t size_;
  ThreadAffinity affinity_;
  std::atomic<bool> pinned_;
  /// Null tells the members to leave.
  const Job* job_ = nullptr;
  // Each on lines of its own, so that members who wait do not slow those who arrive.
  alignas(128) std::atomic<std::uint32_t> announced_ = 0;
  alignas(128) std::atomic<std::size_t> awake_ = 0;
  alignas(128) std::atomic<std::uint32_t> started_ = 0;
  alignas(128) std::atomic<std::size_t> finished_ = 0;
  std::vector<std::thread> others_;
};

}  // namespace ikbench::memory
