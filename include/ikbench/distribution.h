#pragma once

#include <ikbench/json.h>
#include <ikbench/units.h>

#include <cstdint>
#include <map>
#include <vector>

namespace ikbench {

/// The values of many single operations, in bounded memory.
///
/// There is a histogram for each window of time, so that intervals can allow for operations in
/// one window resembling each other. Neighbouring windows merge as time goes on. A bucket is at
/// most 1/256 wider than its lower edge.
class Distribution {
 public:
  static constexpr std::size_t kMostWindows = 64;

  struct Window {
    std::map<int, std::uint64_t> buckets;
    double sum = 0;
  };

  /// `at` counts from the start of measuring. Throws unless both are finite and not negative.
  void add(Seconds at, double value);
  /// Takes in another thread's operations, timed from the same start.
  void merge(Distribution other);
  /// Merges windows until they hold at most so many buckets in all, or at most 16 are left.
  void coarsen(std::size_t most_buckets);

  std::uint64_t count() const { return count_; }
  double min() const { return min_; }
  double max() const { return max_; }
  /// These two need at least one value, and have no interval.
  double mean() const;
  double quantile(double share) const;
  const std::vector<Window>& windows() const { return windows_; }

  /// Bucket b holds the values from lower_edge(b) up to lower_edge(b + 1).
  static double lower_edge(int bucket);

  Json to_json() const;
  static Distribution from_json(const Json& value);

 private:
  void double_window_length();

  Seconds window_length_{1e-3};
  std::vector<Window> windows_;
  std::uint64_t count_ = 0;
  double min_ = 0;
  double max_ = 0;
};

}  // namespace ikbench
