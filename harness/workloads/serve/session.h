#pragma once

#include <ikbench/interface.h>

#include <cstddef>
#include <optional>
#include <random>

#include "harness/workloads/serve/level.h"
#include "harness/workloads/serve/prompts.h"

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

/// One case's dealings with its server. It throws std::runtime_error where nothing can be measured.
class Session {
 public:
  /// Reads the case's files, and sends nothing. `context` must outlive this.
  explicit Session(const CaseContext& context);

  /// Throws if we lack the descriptors for it. An extent is sent in full: both its count and time.
  serving::Load plan(Pressure pressure, Extent usual, std::optional<Seconds> longest = {});

  /// Meets the server, learns how it counts, and warms it up for `first`.
  void open(const serving::Load& first);

  Level run(serving::Load load);

  /// The level's figures, and all that is known of how they came about. The result is an error if
  /// they cannot be believed. Failed requests are for the caller to judge.
  Result describe(const Level& level) const;

  bool allows_failures_of(const Level& level) const;

 private:
  Json identity_of(const Level& level) const;
  void describe_prompts(const Level& level, Result& result) const;

  const CaseContext& context_;
  const Parameters& parameters_;
  serving::ServerOptions options_;
  RequestFiles files_;
  std::mt19937_64 random_;
  std::optional<serving::Server> server_;
  std::optional<Prompts> prompts_;
};

}  // namespace ikbench::serve
