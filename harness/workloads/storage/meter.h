#pragma once

#include <ikbench/distribution.h>

#include <array>
#include <cstddef>

namespace ikbench::storage {

/// Counts one kind of request, in equal windows of time. Times are from the end of the warm-up.
///
/// A request is shared among the windows that it spans. Counting it where it ends would make the
/// rates of large, slow requests jump between nothing and a whole queue's worth.
class Meter {
 public:
  static constexpr std::size_t kWindows = 20;
  using Windows = std::array<double, kWindows>;

  explicit Meter(Seconds duration) : duration_(duration), window_(duration / kWindows) {}

  /// `begun` is when the request before it in its slot was done, so no time falls between them.
  void add(Seconds begun, Seconds submitted, Seconds done);
  void merge(const Meter& other);

  Seconds window_length() const { return window_; }
  const Windows& requests() const { return requests_; }
  /// The seconds that requests spent in flight.
  const Windows& in_flight() const { return in_flight_; }
  /// Of the requests that were in flight at any time in the duration, so that none can stall
  /// unseen.
  const Distribution& latency() const { return latency_; }

 private:
  /// Adds `amount` evenly over the time from `from` to `to`.
  void spread(Windows& windows, Seconds from, Seconds to, double amount) const;

  Seconds duration_;
  Seconds window_;
  Windows requests_{};
  Windows in_flight_{};
  Distribution latency_;
};

}  // namespace ikbench::storage
