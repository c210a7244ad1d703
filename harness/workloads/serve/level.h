#pragma once

#include <ikbench/distribution.h>

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/serving/load/load.h"
#include "harness/serving/load/slo.h"

namespace ikbench::serve {

/// What happened under one load. Its memory grows with the requests, and not with their tokens.
struct Level {
  struct Request : serving::Exchange {
    /// It succeeded, within every limit of the SLO.
    bool good = false;
  };

  void add(const serving::Exchange& exchange, const Distribution& gaps);

  std::size_t failed() const { return requests.size() - succeeded; }
  double error_rate() const;
  /// From the first sending to the last end.
  Seconds start() const;
  Seconds end() const;

  /// How long a request was in flight, on average.
  Seconds lifetime() const;
  /// Whether an open loop had the requests and the time for backlog() to see an overload.
  bool can_show_backlog() const;
  /// As if the client had sent every request on time.
  Level without_client_lag() const;

  /// Each objective that the statistic of the whole level misses, with its value.
  std::vector<std::string> misses() const;
  /// Says so if the wait for a first token grew all through an open loop. Such a load is more than
  /// the server can bear, though a short run may stay within a generous SLO.
  std::optional<std::string> backlog() const;

  std::vector<serving::Objective> slo;
  serving::Load load;
  serving::LoadReport report;
  /// In the order in which they ended.
  std::vector<Request> requests;
  std::size_t succeeded = 0;
  /// By metric. Only `send_lag` takes in failed requests.
  std::map<std::string, Distribution> distributions;
};

}  // namespace ikbench::serve
