#include "harness/workloads/burn/burner.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "harness/workloads/burn/metrics.h"
#include "harness/workloads/support/multiplier.h"

namespace ikbench::burn {
namespace {

/// The device pauses between batches, but a batch cannot be stopped, and hides when its errors
/// came.
constexpr Seconds kLongestBatch{0.1};

}  // namespace

struct Burner::Shared {
  Seconds duration;
  Progress progress;
  std::optional<Clock::time_point> start;
  bool is_stopped = false;
  std::mutex mutex;
  std::condition_variable changed;

  /// False if it is stopped instead.
  bool wait_for_start(const devices::Multiplier& multiplier) {
    std::unique_lock lock(mutex);
    multiplier.describe(metric::flops, progress.method);
    progress.stage = Progress::Stage::Ready;
    changed.wait(lock, [&] { return start || is_stopped; });
    return !is_stopped;
  }

  void burn(devices::Multiplier& multiplier) {
    const Seconds longest = std::min(kLongestBatch, duration / Timeline::kBins);
    for (std::int64_t count = 1;;) {
      const auto began = Clock::now();
      for (std::int64_t product = 1; product <= count; ++product) {
        multiplier.enqueue_product({.start = product == 1});
        multiplier.enqueue_comparison({.end = product == count});
      }
      const Seconds time = multiplier.time_between_marks();
      const devices::WrongEntries wrong = multiplier.take_wrong_entries();

      const std::scoped_lock lock(mutex);
      progress.latest = Clock::now();
      progress.latest_flops = multiplier.flop() * static_cast<double>(count) / time.count();
      progress.flops.add(began - *start, progress.latest_flops, time.count());
      progress.products += static_cast<std::uint64_t>(count);
      if (wrong.count > 0 && progress.errors == 0) {
        progress.first_error = wrong.example;
        progress.first_error_at = progress.latest - *start;
      }
      progress.errors += wrong.count;
      if (is_stopped || progress.latest - *start >= duration) return;
      if (2 * (progress.latest - began) < longest)
        count = std::min(2 * count, multiplier.most_comparisons());
    }
  }
};

Burner::Burner(const platform::Backend& backend, platform::Device& device,
               const CaseContext& context, Seconds duration)
    : shared_(new Shared{duration, Progress{Timeline(duration)}}) {
  std::thread([shared = shared_, &backend, &device, parameters = context.parameters,
               seed = context.seed] {
    std::exception_ptr failure;
    try {
      devices::Multiplier multiplier(backend, device, parameters, seed);
      if (shared->wait_for_start(multiplier)) shared->burn(multiplier);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    const std::scoped_lock lock(shared->mutex);
    shared->progress.failure = failure;
    shared->progress.stage = Progress::Stage::Ended;
  }).detach();
}

void Burner::start(Clock::time_point at) {
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->progress.stage != Progress::Stage::Ready) return;
  shared_->start = shared_->progress.latest = at;
  shared_->progress.stage = Progress::Stage::Burning;
  shared_->changed.notify_one();
}

void Burner::stop() {
  const std::scoped_lock lock(shared_->mutex);
  shared_->is_stopped = true;
  shared_->changed.notify_one();
}

Progress Burner::progress() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->progress;
}

}  // namespace ikbench::burn
