#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <future>
#include <thread>

namespace ikbench {

/// Enough to keep the CPUs busy, with work such as parsing and hashing.
inline std::size_t computing_threads() {
  return std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, 8) + 1;
}

/// Gives `take` each of make(0) to make(count - 1), in order, while the next `ahead` are made on
/// other threads.
template <typename Make, typename Take>
void make_ahead(std::size_t count, const Make& make, const Take& take,
                std::size_t ahead = computing_threads()) {
  std::deque<std::future<decltype(make(count))>> pending;
  for (std::size_t started = 0, taken = 0; taken < count; ++taken) {
    for (; started < count && pending.size() < ahead; ++started)
      pending.push_back(std::async(std::launch::async, [&make, started] { return make(started); }));
    take(taken, pending.front().get());
    pending.pop_front();
  }
}

}  // namespace ikbench
