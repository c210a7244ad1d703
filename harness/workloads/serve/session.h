#pragma once

#include <ikbench/interface.h>

#include <cstddef>
#include <optional>
#include <random>

#include "harness/workloads/serve/level.h"
#include "harness/workloads/serve/prompts.h"
#include "harness/workloads/serve/stages.h"
#include "harness/workloads/serve/targets.h"

namespace ikbench::serve {

/// How hard to push. With a rate the loop is open, and a concurrency is only a cap.
struct Pressure {
  std::optional<double> rate;
  std::optional<std::size_t> concurrency;
};

/// How much to send, if the parameters give neither `requests` nor `duration`.
struct Extent {
  std::size_t requests = 0;
  Seconds duration{0};
};

/// A load that has run.
struct Measured {
  Level level;
  /// Its figures, and all that is known of how they came about. It is an error if they cannot be
  /// believed. Failed requests are for the caller to judge.
  Result result;
};

/// One case's dealings with its servers. It throws std::runtime_error where nothing can be
/// measured.
class Session {
 public:
  /// Reads the case's files, and sends nothing. `context` must outlive this.
  explicit Session(const CaseContext& context);

  /// Throws if we lack the descriptors for it. An extent is sent in full: both its count and time.
  /// A trace or `stages` overrule both, but for a cap.
  serving::Load plan(Pressure pressure, Extent usual, std::optional<Seconds> longest = {});

  /// How long a load must last to reach its full weight, if a request takes `lifetime`. Zero if
  /// there are no `turns`.
  Seconds time_for_conversations(Seconds lifetime) const;

  /// Meets the servers, learns how they count, and warms them up for `first`.
  void open(const serving::Load& first);

  /// `name` starts the progress line.
  Measured run(serving::Load load, const std::string& name = "");

  bool allows_failures_of(const Level& level) const;

 private:
  void plan_rate(double rate, Extent usual, serving::Load& load) const;
  std::size_t threads_for(const serving::Load& load) const;
  Json identity_of(const Level& level) const;
  void describe_prompts(const Level& level, Result& result) const;
  Result describe(const Level& level) const;

  const CaseContext& context_;
  const Parameters& parameters_;
  serving::ServerOptions options_;
  Stages stages_;
  RequestFiles files_;
  std::mt19937_64 random_;
  std::optional<Targets> targets_;
  std::optional<Prompts> prompts_;
  /// Of a request, as last seen.
  Seconds lifetime_{1};
};

}  // namespace ikbench::serve
