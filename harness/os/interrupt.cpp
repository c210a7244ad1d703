#include "harness/os/interrupt.h"

#include <atomic>
#include <csignal>

namespace ikbench {
namespace {

volatile std::sig_atomic_t received = 0;
std::atomic<int> signals_received = 0;

void remember(int signal) {
  if (received == 0) received = signal;
  ++signals_received;
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = remember;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, nullptr);
  ::sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup{};
  ::sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) ::sigaction(SIGHUP, &action, nullptr);  // Respects nohup.
}

std::optional<int> interrupting_signal() {
  const int signal = received;
  return signal == 0 ? std::nullopt : std::optional(signal);
}

int interrupt_count() {
  return signals_received;
}

}  // namespace ikbench
