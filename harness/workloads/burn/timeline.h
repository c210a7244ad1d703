#pragma once

#include <ikbench/result.h>
#include <ikbench/units.h>

#include <array>
#include <cstddef>
#include <optional>

namespace ikbench::burn {

/// One figure over a burn, in the same memory however long that is.
class Timeline {
 public:
  static constexpr std::size_t kBins = 120;

  explicit Timeline(Seconds duration) : bin_(duration / kBins) {}

  /// A bin's value is the mean of those added to it, by their weights.
  void add(Seconds at, double value, double weight = 1);

  /// Of the bins that have a value.
  Plot::Line line() const;
  std::optional<double> mean() const { return mean_of(0, kBins); }
  std::optional<double> highest() const { return highest_; }
  /// The mean over one tenth of the duration, counted from 0.
  std::optional<double> tenth(std::size_t which) const {
    return mean_of(which * kBins / 10, (which + 1) * kBins / 10);
  }
  Seconds start_of_tenth(std::size_t which) const { return bin_ * (which * kBins / 10); }

 private:
  struct Bin {
    double sum = 0;
    double weight = 0;
  };

  std::optional<double> mean_of(std::size_t first, std::size_t end) const;

  Seconds bin_;
  std::array<Bin, kBins> bins_;
  std::optional<double> highest_;
};

}  // namespace ikbench::burn
