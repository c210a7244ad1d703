#pragma once

// When a load's conversations begin. A conversation may be a single request.

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace ikbench::serving {

/// A stretch of time in which a rate, or a concurrency, moves evenly between two values.
struct Stage {
  Seconds start{0};
  Seconds duration{0};
  double from = 0;
  double to = 0;
  std::string name;

  Seconds end() const { return start + duration; }
  /// For a rate: how many arrive in it.
  std::size_t arrivals() const;
};

/// The concurrency at some time, and when it next changes.
struct Plateau {
  std::size_t concurrency = 0;
  std::optional<Seconds> until;
};
Plateau plateau_at(std::span<const Stage> stages, Seconds time);

/// The times of arrivals at the stages' rates, made as they are needed.
///
/// The gaps are gamma-distributed with `shape`: 1 is a Poisson process, less is burstier, and none
/// is constant. They are scaled so that each stage has exactly its rate, since a short run would
/// otherwise offer another load than it was given.
class Arrivals {
 public:
  /// `stages` must outlive this.
  Arrivals(std::span<const Stage> stages, std::optional<double> shape, std::uint64_t seed);

  /// Nothing after the last.
  std::optional<Seconds> next();

 private:
  void make_batch();

  std::span<const Stage> stages_;
  bool is_random_;
  std::mt19937_64 random_;
  std::gamma_distribution<double> gap_;
  /// Of the first of `stages_`.
  std::size_t made_ = 0;
  /// The last is next.
  std::vector<Seconds> batch_;
};

}  // namespace ikbench::serving
