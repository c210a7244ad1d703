#include "harness/workloads/storage/job.h"

#include <ctime>
#include <future>
#include <latch>
#include <optional>

#include "harness/platform/memory_budget.h"

namespace ikbench::storage {
namespace {

/// It covers the kernel's own workers for io_uring too, which are threads of this process.
double process_cpu_seconds() {
  timespec time{};
  ::clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
}

class Job {
 public:
  Job(const Settings& settings, const ScratchFile& file)
      : settings_(settings),
        file_(file),
        engines_(make_engines(settings.engine, file.fd, settings.depth, settings.threads)),
        depth_(engines_.queues.front()->depth()),
        lanes_(settings.threads),
        ready_(static_cast<std::ptrdiff_t>(settings.threads)) {
    platform::require_memory(static_cast<double>(settings.block_size) * depth_ *
                             static_cast<double>(settings.threads) * settings.directions());
  }

  JobReport run() {
    JobReport report{.totals = Totals(settings_.duration),
                     .engine = engines_.name,
                     .refusals = engines_.refusals,
                     .depth = depth_,
                     .registered_buffers = true};
    std::vector<std::future<void>> threads;
    // If a thread cannot be made, this goes first, and so releases those that wait for it.
    std::promise<Clock::time_point> announcement;
    const std::shared_future origin = announcement.get_future().share();
    threads.reserve(lanes_.size());
    for (std::size_t index = 0; index < lanes_.size(); ++index)
      threads.push_back(std::async(std::launch::async, &Job::serve, this, index, origin));
    ready_.wait();
    announcement.set_value(after(Clock::now(), settings_.warmup));
    report.cpu = watch_cpu(origin.get(), threads.front());
    for (std::future<void>& thread : threads) thread.get();

    if (settings_.writes()) {
      const auto start = Clock::now();
      flush(file_.fd);
      report.flush_time = Clock::now() - start;
    }
    for (Lane& lane : lanes_) {
      lane.stream->verify();
      report.totals.merge(lane.stream->totals());
      report.registered_buffers &= lane.registered_buffers;
      report.share_submitting += lane.submitting / (settings_.warmup + settings_.duration) /
                                 static_cast<double>(lanes_.size());
    }
    return report;
  }

 private:
  struct alignas(128) Lane {
    std::optional<Stream> stream;
    bool registered_buffers = false;
    Seconds submitting{0};
  };

  void serve(std::size_t index, const std::shared_future<Clock::time_point>& origin) {
    const std::unique_ptr<Engine> engine = std::move(engines_.queues[index]);
    Lane& lane = lanes_[index];
    bool counted = false;
    try {
      Stream& stream = lane.stream.emplace(settings_, file_, index, depth_);
      lane.registered_buffers = engine->begin(stream.buffers());
      counted = true;
      ready_.count_down();
      stream.run(*engine, origin.get(), stop_);
      lane.submitting = engine->time_submitting();
    } catch (...) {
      stop_ = true;
      if (!counted) ready_.count_down();
      throw;
    }
  }

  /// Wakes at the end of each window. It may wake late, so it interpolates.
  Meter::Windows watch_cpu(Clock::time_point origin, const std::future<void>& thread) const {
    const Seconds window = settings_.duration / Meter::kWindows;
    Meter::Windows used{};
    Clock::time_point then = Clock::now();
    double cpu_then = process_cpu_seconds();
    for (std::size_t edge = 0; edge <= used.size() && !stop_; ++edge) {
      const Clock::time_point due = after(origin, static_cast<double>(edge) * window);
      thread.wait_until(due);
      const Clock::time_point now = Clock::now();
      const double share = now > due && due > then ? Seconds(due - then) / Seconds(now - then) : 1;
      const double rise = (process_cpu_seconds() - cpu_then) * share;
      if (edge > 0) used[edge - 1] = rise;
      cpu_then += rise;
      then = due;
    }
    return used;
  }

  const Settings& settings_;
  const ScratchFile& file_;
  Engines engines_;
  unsigned depth_;
  std::vector<Lane> lanes_;
  std::latch ready_;
  std::atomic<bool> stop_ = false;
};

}  // namespace

JobReport run_job(const Settings& settings, const ScratchFile& file) {
  return Job(settings, file).run();
}

}  // namespace ikbench::storage
