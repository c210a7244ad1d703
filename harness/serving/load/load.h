#pragma once

// Sends a server its requests, in a closed loop or on a schedule.

#include <ikbench/distribution.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "harness/serving/llm/exchange.h"
#include "harness/serving/llm/server.h"

namespace ikbench::serving {

/// Bounds the memory of a case, and the size of its record.
inline constexpr std::size_t kMostRequests = 200'000;

struct Load {
  /// The most in flight. Without a schedule, exactly that many are kept in flight.
  std::optional<std::size_t> concurrency;
  /// When each request is due, rising. Empty for a closed loop.
  std::vector<Seconds> schedule;
  std::size_t requests = 1;
  /// None is due after this, once `least_requests` are sent. Those in flight finish.
  std::optional<Seconds> duration;
  std::size_t least_requests = 1;
  /// None but the first is sent after this, even if it is overdue.
  std::optional<Seconds> cut_off;
  /// What the schedule was made for, unless that was a trace.
  std::optional<double> rate;
};

struct LoadReport {
  Clock::time_point origin;
  std::size_t peak_concurrency = 0;
  /// The share of the time for which our thread was on a CPU.
  double client_busy = 0;
  /// Several requests in a row timed out, so the rest were not sent.
  bool gave_up = false;
  /// The cut-off came before all were sent.
  bool cut_short = false;
};

/// Called as each request ends, with the seconds between its events.
using ExchangeSink = std::function<void(const Exchange& exchange, const Distribution& gaps)>;

/// Raises our limit on descriptors as far as it goes. Throws std::runtime_error if that is too low
/// for the most requests that the load could have in flight.
void require_descriptors(const Load& load, Seconds timeout);

/// `ask` gives the request with each index, in order.
LoadReport run_load(Server& server, const Load& load, const std::function<Ask(std::size_t)>& ask,
                    const ExchangeSink& sink);

}  // namespace ikbench::serving
