#include "harness/workloads/device_copy/contention.h"

#include <atomic>
#include <future>
#include <thread>

#include "harness/base/lists.h"
#include "harness/platform/topology.h"

namespace ikbench::device_copy {
namespace {

/// How far the threads have come. A failure releases all of them from waiting.
struct Progress {
  std::size_t threads;
  std::atomic<std::size_t> busy = 0;
  std::atomic<std::size_t> timed = 0;
  std::atomic<bool> failed = false;

  bool all(const std::atomic<std::size_t>& count) const { return count == threads || failed; }
};

Seconds take_part(Copier& copier, std::int64_t rounds, Progress& progress) {
  try {
    const ThreadAffinity near_device(copier.locality().cpus);
    copier.get_busy();
    ++progress.busy;
    while (!progress.all(progress.busy)) std::this_thread::yield();
    const Seconds time = copier.time_rounds_and_stay_busy(rounds);
    ++progress.timed;
    copier.stay_busy_until([&progress] { return progress.all(progress.timed); });
    return time;
  } catch (...) {
    progress.failed = true;
    throw;
  }
}

}  // namespace

std::vector<Seconds> time_together(std::vector<Copier>& copiers, std::int64_t rounds) {
  if (copiers.size() == 1) {
    const ThreadAffinity near_device(copiers.front().locality().cpus);
    return {copiers.front().time_rounds(rounds)};
  }
  Progress progress{.threads = copiers.size()};
  std::vector<std::future<Seconds>> threads;
  threads.reserve(copiers.size());
  try {
    for (Copier& copier : copiers) {
      threads.push_back(
          std::async(std::launch::async, take_part, std::ref(copier), rounds, std::ref(progress)));
    }
  } catch (...) {
    progress.failed = true;
    throw;
  }
  return list_of(threads, [&](auto& thread) { return thread.get(); });
}

}  // namespace ikbench::device_copy
