#include <ikbench/distribution.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "harness/types/histograms.h"

namespace ikbench {
namespace {

// Bucket 0 holds everything below 2^kLowestExponent; each later power of two has kPerOctave.
constexpr int kPerOctave = 256;
constexpr int kLowestExponent = -64;

int bucket_of(double value) {
  if (value < std::ldexp(1.0, kLowestExponent)) return 0;
  int exponent = 0;
  const double fraction = std::frexp(value, &exponent) * 2 - 1;
  return 1 + (exponent - 1 - kLowestExponent) * kPerOctave +
         static_cast<int>(fraction * kPerOctave);
}

void absorb(Distribution::Window& into, const Distribution::Window& from) {
  for (const auto& [bucket, count] : from.buckets) into.buckets[bucket] += count;
  into.sum += from.sum;
}

}  // namespace

double Distribution::lower_edge(int bucket) {
  if (bucket == 0) return 0;
  const int octave = (bucket - 1) / kPerOctave;
  const double step = (bucket - 1) % kPerOctave;
  return std::ldexp(1 + step / kPerOctave, octave + kLowestExponent);
}

void Distribution::add(Seconds at, double value) {
  if (!std::isfinite(value) || value < 0 || !std::isfinite(at.count()) || at.count() < 0) {
    throw std::invalid_argument("a distribution takes finite values that are not negative");
  }
  while (at / window_length_ >= kMostWindows) double_window_length();
  const auto index = static_cast<std::size_t>(at / window_length_);
  if (index >= windows_.size()) windows_.resize(index + 1);
  ++windows_[index].buckets[bucket_of(value)];
  windows_[index].sum += value;
  min_ = count_ == 0 ? value : std::min(min_, value);
  max_ = std::max(max_, value);
  ++count_;
}

void Distribution::merge(Distribution other) {
  if (other.count_ == 0) return;
  while (window_length_ < other.window_length_) double_window_length();
  while (other.window_length_ < window_length_) other.double_window_length();
  windows_.resize(std::max(windows_.size(), other.windows_.size()));
  for (std::size_t i = 0; i < other.windows_.size(); ++i) absorb(windows_[i], other.windows_[i]);
  min_ = count_ == 0 ? other.min_ : std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  count_ += other.count_;
}

void Distribution::coarsen(std::size_t most_buckets) {
  const auto buckets = [&] {
    std::size_t count = 0;
    for (const Window& window : windows_) count += window.buckets.size();
    return count;
  };
  while (windows_.size() > kMostWindows / 4 && buckets() > most_buckets) double_window_length();
}

double Distribution::mean() const {
  double sum = 0;
  for (const Window& window : windows_) sum += window.sum;
  return sum / static_cast<double>(count_);
}

double Distribution::quantile(double share) const {
  return stats::pooled_quantile(histograms_of(*this), share);
}

std::vector<stats::Window> histograms_of(const Distribution& distribution) {
  const auto edge = [&](int bucket) {
    return std::clamp(Distribution::lower_edge(bucket), distribution.min(), distribution.max());
  };
  std::vector<stats::Window> histograms;
  for (const Distribution::Window& window : distribution.windows()) {
    stats::Window& copy = histograms.emplace_back(stats::Window{.sum = window.sum});
    for (const auto& [bucket, count] : window.buckets)
      copy.buckets.push_back({edge(bucket), edge(bucket + 1), count});
  }
  return histograms;
}

void Distribution::double_window_length() {
  std::vector<Window> merged((windows_.size() + 1) / 2);
  for (std::size_t i = 0; i < windows_.size(); ++i) absorb(merged[i / 2], windows_[i]);
  windows_ = std::move(merged);
  window_length_ *= 2;
}

Json Distribution::to_json() const {
  Json::array_t windows;
  for (const Window& window : windows_) {
    Json::array_t buckets;
    Json::array_t counts;
    for (const auto& [bucket, count] : window.buckets) {
      buckets.emplace_back(bucket);
      counts.emplace_back(count);
    }
    windows.emplace_back(Json{{"sum", window.sum}, {"buckets", buckets}, {"counts", counts}});
  }
  return Json{{"window_length", window_length_.count()},
              {"min", min_},
              {"max", max_},
              {"windows", std::move(windows)}};
}

Distribution Distribution::from_json(const Json& value) {
  Distribution result;
  result.window_length_ = Seconds(as_number(value, "window_length"));
  result.min_ = as_number(value, "min");
  result.max_ = as_number(value, "max");
  for (const Json& stored : as_list(value, "windows")) {
    Window& window = result.windows_.emplace_back();
    window.sum = as_number(stored, "sum");
    const Json::array_t& buckets = as_list(stored, "buckets");
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      const auto count = static_cast<std::uint64_t>(as_integer(as_list(stored, "counts").at(i)));
      window.buckets[static_cast<int>(as_integer(buckets[i]))] = count;
      result.count_ += count;
    }
  }
  return result;
}

}  // namespace ikbench
