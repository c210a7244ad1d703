#include "harness/runner/sampler.h"

#include <algorithm>
#include <cmath>

#include "harness/stats/quantile.h"
#include "harness/stats/stopping.h"

namespace ikbench::runner {
namespace {

constexpr Seconds kDefaultWarmup{0.02};
constexpr Seconds kDefaultBudget{2};
/// Samples from a single instant agree with each other, and say little about the next.
constexpr Seconds kShortestSampling{0.05};
/// Bounds the size of a record.
constexpr std::int64_t kMostSamples = 2048;
constexpr double kMostIterations = 1e9;
/// A loop that reports little of its time, having much untimed work, must not grow without end.
constexpr Seconds kLongestBatch{0.25};

class Sampler {
 public:
  Sampler(const LoopDriver& loop, const Sampling& sampling, const Declaration& declaration)
      : loop_(loop),
        sampling_(sampling),
        target_(declaration.sample_time),
        calibrated_(!declaration.single_iteration && !sampling.iterations) {
    result_.iterations = sampling.iterations.value_or(1);
  }

  std::int64_t get_ready() {
    if (calibrated_) calibrate();
    warm_up();
    loop_.start_measuring();
    return result_.iterations;
  }

  Sampled run() {
    get_ready();
    Seconds spent{0};
    Samples& times = result_.metrics["time"];
    while (result_.stopped_by.empty()) {
      const Timing timing = loop_.sample(result_.iterations);
      timing.add_to(result_.metrics);
      spent += timing.wall;
      result_.stopped_by = reason_to_stop(times, spent);
    }
    return std::move(result_);
  }

 private:
  /// The count that would have made this sample last the target time.
  std::int64_t ideal_after(const Timing& timing) const {
    const double affordable =
        static_cast<double>(result_.iterations) * (kLongestBatch / timing.wall);
    return static_cast<std::int64_t>(
        std::clamp(std::round(std::min(target_ / timing.time, affordable)), 1.0, kMostIterations));
  }

  /// Grows the batch until it is long enough to extrapolate from. A first call is often slow, for
  /// page faults or compilation, so it is not trusted unless repeating it would be dear.
  void calibrate() {
    for (bool first = true;; first = false) {
      const Timing timing = loop_.sample(result_.iterations);
      const std::int64_t ideal = ideal_after(timing);
      const std::int64_t leap = 20 * result_.iterations;
      result_.iterations = std::min(ideal, leap);
      if (ideal <= leap && (!first || timing.wall > kLongestBatch)) return;
    }
  }

  void warm_up() {
    const Seconds length = sampling_.warmup_time.value_or(kDefaultWarmup);
    for (Seconds spent{0};
         sampling_.warmup_count ? result_.warmup_samples < *sampling_.warmup_count : spent < length;
         ++result_.warmup_samples) {
      const Timing timing = loop_.sample(result_.iterations);
      spent += timing.wall;
      // Code speeds up as it warms, and an interrupt only slows a sample: the count never falls.
      if (calibrated_) result_.iterations = std::max(result_.iterations, ideal_after(timing));
    }
  }

  std::string reason_to_stop(const Samples& times, Seconds spent) const {
    const auto count = static_cast<std::int64_t>(times.size());
    if (sampling_.samples) return count >= *sampling_.samples ? "samples" : "";
    const auto needed =
        std::max(static_cast<std::int64_t>(stats::samples_to_close(0.5)), sampling_.samples_needed);
    if (count >= needed && spent >= kShortestSampling && stats::is_settled(times))
      return "interval";
    if (count >= kMostSamples) return "limit";
    // The default budget stretches until the gates can be decided. The suite's own is kept to.
    if (sampling_.budget ? spent >= *sampling_.budget
                         : spent >= kDefaultBudget && count >= needed) {
      return "budget";
    }
    // Leaves time to verify: a wide interval is better than a case lost to its time-out.
    const Seconds reserve = 2 * spent / static_cast<double>(count) + spent / 4;
    return loop_.time_left() < reserve ? "timeout" : "";
  }

  const LoopDriver& loop_;
  const Sampling& sampling_;
  Seconds target_;
  bool calibrated_;
  Sampled result_;
};

}  // namespace

void Timing::add_to(std::map<std::string, Samples>& lists) const {
  lists["time"].push_back(time.count());
  for (const auto& [name, value] : metrics) {
    if (name != "time") lists[name].push_back(value);
  }
}

std::int64_t warm_up(const LoopDriver& loop, const Sampling& sampling,
                     const Declaration& declaration) {
  return Sampler(loop, sampling, declaration).get_ready();
}

Sampled take_samples(const LoopDriver& loop, const Sampling& sampling,
                     const Declaration& declaration) {
  return Sampler(loop, sampling, declaration).run();
}

}  // namespace ikbench::runner
