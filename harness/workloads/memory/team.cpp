#include "harness/workloads/memory/team.h"

namespace ikbench::memory {
namespace {

/// Lets the other thread of this core have its share.
void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Yields now and then, in case the awaited thread could not be pinned and shares this CPU.
template <typename T>
void spin_until(const std::atomic<T>& counter, T value) {
  for (unsigned spins = 1; counter.load(std::memory_order_acquire) != value; ++spins) {
    relax();
    if (spins % (1 << 16) == 0) std::this_thread::yield();
  }
}

}  // namespace

Team::Team(const std::vector<int>& cpus)
    : size_(cpus.size()), affinity_({cpus.front()}), pinned_(affinity_.applied()) {
  try {
    for (std::size_t member = 1; member < size_; ++member) {
      others_.emplace_back(&Team::serve, this, member, cpus[member]);
    }
    run([](std::size_t) {});  // Afterwards, every member is on its CPU.
  } catch (...) {
    dismiss();
    throw;
  }
}

Team::~Team() {
  dismiss();
}

Seconds Team::run(const Job& job) {
  job_ = &job;
  awake_ = 0;
  finished_ = 0;
  const std::uint32_t round = ++announced_;
  announced_.notify_all();
  spin_until(awake_, others_.size());

  const Clock::time_point start = Clock::now();
  started_.store(round, std::memory_order_release);
  job(0);
  spin_until(finished_, others_.size());
  return Clock::now() - start;
}

void Team::serve(std::size_t member, int cpu) {
  const ThreadAffinity affinity({cpu});
  if (!affinity.applied()) pinned_ = false;
  for (std::uint32_t round = 1;; ++round) {
    announced_.wait(round - 1);
    if (job_ == nullptr) return;
    ++awake_;
    spin_until(started_, round);
    (*job_)(member);
    ++finished_;
  }
}

void Team::dismiss() {
  job_ = nullptr;
  ++announced_;
  announced_.notify_all();
  for (std::thread& other : others_) other.join();
}

}  // namespace ikbench::memory
