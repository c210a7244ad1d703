#pragma once

#include <latch>
#include <thread>

namespace ikbench::runner {

/// While it lives, the processes that share a CPU take short turns on it.
///
/// Left alone, Linux switches between them only at a tick of its clock, often every 4 ms, and a
/// shared machine's speed swings within that time. It also chooses anew whenever a thread goes to
/// sleep, so a thread that keeps waking for no work shortens the turns, and needs no privilege.
class Metronome {
 public:
  explicit Metronome(int cpu);

 private:
  std::latch started_{1};
  std::jthread thread_;
};

}  // namespace ikbench::runner
