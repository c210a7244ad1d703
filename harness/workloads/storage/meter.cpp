#include "harness/workloads/storage/meter.h"

#include <algorithm>

namespace ikbench::storage {

void Meter::add(Seconds begun, Seconds submitted, Seconds done) {
  if (done <= Seconds(0)) return;
  const double latency = (done - submitted).count();
  latency_.add(std::min(done, duration_), latency);
  const auto last = static_cast<std::size_t>(done / window_);
  if (last < kWindows && begun >= static_cast<double>(last) * window_) {
    requests_[last] += 1;
    in_flight_[last] += latency;
    return;
  }
  spread(requests_, begun, done, 1);
  spread(in_flight_, submitted, done, latency);
}

void Meter::spread(Windows& windows, Seconds from, Seconds to, double amount) const {
  for (std::size_t i = 0; i < kWindows; ++i) {
    const Seconds start = static_cast<double>(i) * window_;
    const Seconds overlap = std::min(to, start + window_) - std::max(from, start);
    if (overlap > Seconds(0)) windows[i] += amount * (overlap / (to - from));
  }
}

void Meter::merge(const Meter& other) {
  for (std::size_t i = 0; i < kWindows; ++i) {
    requests_[i] += other.requests_[i];
    in_flight_[i] += other.in_flight_[i];
  }
  latency_.merge(other.latency_);
}

}  // namespace ikbench::storage
