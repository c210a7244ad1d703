#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

#include "harness/stats/estimate.h"

namespace ikbench::stats {

/// Seeded draws that, unlike <random>'s distributions, are the same with every standard library.
class Draws {
 public:
  /// Between 0 and 1, exclusive.
  double uniform() { return (static_cast<double>(engine_() >> 12U) + 0.5) * 0x1p-52; }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

 private:
  std::mt19937_64 engine_{20261028};
};

/// Counts how often intervals hold the true value. An open end holds everything on its side.
class Coverage {
 public:
  explicit Coverage(double truth) : truth_(truth) {}

  void add(const Estimate& estimate) {
    ++trials_;
    if (estimate.low.value_or(truth_) <= truth_ && truth_ <= estimate.high.value_or(truth_))
      ++held_;
    if (estimate.low && estimate.high) ++closed_;
  }

  double held() const { return held_ / trials_; }
  double closed() const { return closed_ / trials_; }

 private:
  double truth_;
  double trials_ = 0;
  double held_ = 0;
  double closed_ = 0;
};

}  // namespace ikbench::stats
