#include "harness/runner/metronome.h"

#include <chrono>
#include <csignal>

#include "harness/os/affinity.h"

namespace ikbench::runner {
namespace {

/// Shorter turns cut the noise no further, and cost more in switches and cold caches.
constexpr std::chrono::microseconds kBeat{300};

}  // namespace

Metronome::Metronome(int cpu) {
  thread_ = std::jthread([this, cpu](const std::stop_token& stop) {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, nullptr);  // Ctrl-C must wake the thread that waits.
    const ThreadAffinity affinity({cpu});
    started_.count_down();
    while (!stop.stop_requested()) std::this_thread::sleep_for(kBeat);
  });
  started_.wait();
}

}  // namespace ikbench::runner
