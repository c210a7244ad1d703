#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "harness/serving/llm/exchange.h"

namespace ikbench::serve {

/// The last seconds of a load, for the progress line. Any thread may call it.
class LiveStatus {
 public:
  void add(const serving::Exchange& exchange);
  /// "12.5 req/s, ttft 85.1 ms, 64 in flight, 0 failed".
  std::string describe(Seconds now, std::size_t in_flight);

 private:
  struct Ended {
    Seconds time;
    Seconds latency;
  };

  std::mutex mutex_;
  /// The successful requests since `since_`.
  std::deque<Ended> recent_;
  Seconds since_{0};
  std::size_t failed_ = 0;
  bool is_streamed_ = true;
};

}  // namespace ikbench::serve
