#include "harness/runner/blocks.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "harness/base/lists.h"
#include "harness/os/affinity.h"
#include "harness/runner/metronome.h"
#include "harness/runner/pooling.h"

namespace ikbench::runner {
namespace {

/// Once the workers have started, turns are cheap, and they steady the block's value.
constexpr Seconds kShortestTurns{0.04};
/// Beyond this, time is better spent on further blocks.
constexpr Seconds kLongestTurns{0.5};
constexpr std::int64_t kMostTurns = 32;
/// Shorter turns give more blocks, but their noise costs more than that gains.
constexpr Seconds kSharedTurn{0.035};
/// Two in turns, and one on the shared CPU.
constexpr int kVettedBlocks = 3;

using Order = std::vector<std::size_t>;
using SampleLists = std::map<std::string, Samples>;

using Workers = std::vector<std::unique_ptr<Worker>>;

/// It, and whatever it starts, runs on that CPU alone.
std::unique_ptr<Worker> worker_on(int cpu, const OnWait& on_wait) {
  const ThreadAffinity inherited({cpu});
  if (!inherited.applied())
    throw std::runtime_error(
        "`pairing: together` cannot keep the variants to one CPU here; write `pairing: turns`");
  return std::make_unique<Worker>(on_wait);
}

/// Each variant has a worker of its own. Gives the time that it all took.
Seconds sample_at_once(std::vector<RunningCase>& variants, const Order& order, int cpu,
                       std::int64_t iterations, std::vector<SampleLists>& samples) {
  const auto each = [&](const auto& step) {
    for (const std::size_t place : order)
      variants[place].attempt([&] { step(variants[place], place); });
  };
  const auto start = Clock::now();
  each([](RunningCase& variant, std::size_t) { variant.before_sample(); });
  const Metronome metronome(cpu);
  // There, the first variant would keep this thread from starting the second.
  std::vector<int> others = allowed_cpus();
  std::erase(others, cpu);
  const ThreadAffinity elsewhere(others);
  each([&](RunningCase& variant, std::size_t) { variant.start_sample(iterations); });
  each([&](RunningCase& variant, std::size_t place) {
    variant.end_sample().add_to(samples[place]);
  });
  each([](RunningCase& variant, std::size_t) { variant.after_sample(); });
  return Clock::now() - start;
}

std::vector<Readings> as_readings(const std::vector<SampleLists>& samples) {
  return list_of(samples,
                 [](const SampleLists& lists) { return Readings(lists.begin(), lists.end()); });
}

/// Each process keeps an offset of its own, from where its memory lies. With fresh workers that is
/// noise between blocks; with lasting ones it would be a bias.
class FreshWorkers final : public Blocks {
 public:
  FreshWorkers(std::vector<RunningCase>& variants, Fixtures& fixtures, OnWait on_wait,
               std::int64_t operations)
      : variants_(variants),
        fixtures_(fixtures),
        on_wait_(std::move(on_wait)),
        operations_(operations),
        results_(variants.size()) {}

  std::vector<Readings> run(const Order& order) override {
    if (restarts_services(variants_)) {
      for (const std::size_t place : order) {
        measure({place});
        variants_[place].hear_from(fixtures_.service());
        fixtures_.service().stop();
      }
    } else {
      measure(order);
    }
    std::vector<Readings> readings(variants_.size());
    each(order, [&](RunningCase& variant, std::size_t place) {
      std::vector<Result>& kept = results_[place];
      if (!kept.empty()) kept.back().artifacts.clear();
      readings[place] = kept.emplace_back(std::exchange(variant.measurement.result, {})).metrics;
      ++variant.context.seed;
    });
    return readings;
  }

  std::vector<Readings> run_together(const Order& first_order) override {
    Order order = first_order;
    if (sharing_.empty()) shared_cpu_ = ::sched_getcpu();
    get_ready(order, sharing_, shared_cpu_);
    std::vector<SampleLists> samples(variants_.size());
    Seconds spent{0};
    for (std::int64_t turns = 0; !has_had_enough(turns, spent); ++turns) {
      spent += sample_at_once(variants_, order, shared_cpu_, shared_iterations_, samples);
      std::ranges::reverse(order);
    }
    // These samples too must be shown to have done their work.
    each(order, [&](RunningCase& variant, std::size_t) {
      if (const auto error = variant.finish({}).error) throw std::runtime_error(*error);
      ++variant.context.seed;
    });
    release(sharing_);
    return as_readings(samples);
  }

  void finish() override {
    alone_.clear();
    sharing_.clear();
    for (std::size_t place = 0; place < variants_.size(); ++place) {
      RunningCase& variant = variants_[place];
      variant.attempt([&] { variant.conclude(pool(std::move(results_[place]), variant.metrics)); });
      if (iterations_) variant.measurement.sampling["iterations"] = iterations_;
    }
  }

 private:
  template <typename Steps>
  void each(const Order& order, const Steps& steps) {
    for (const std::size_t place : order)
      variants_[place].attempt([&] { steps(variants_[place], place); });
  }

  void measure(const Order& order) {
    if (variants_.front().workload.declaration().mode == Mode::Looped) return run_loops(order);
    each(order, [&](RunningCase& variant, std::size_t) {
      Worker worker(on_wait_);
      variant.enter(worker, fixtures_);
      variant.conclude(variant.measure());
    });
  }

  /// Prepares and warms up each variant in a worker of its own, which is kept to `cpu` if one is
  /// given. Those that `workers` lacks are started.
  void get_ready(const Order& order, Workers& workers, std::optional<int> cpu) {
    std::optional<std::int64_t> fewest;
    std::size_t used = 0;
    each(order, [&](RunningCase& variant, std::size_t) {
      if (used == workers.size())
        workers.push_back(cpu ? worker_on(*cpu, on_wait_) : std::make_unique<Worker>(on_wait_));
      variant.enter(*workers[used++], fixtures_);
      variant.prepare();
    });
    each(order, [&](RunningCase& variant, std::size_t) {
      Sampling sampling = variant.planned.sampling;
      if (iterations_) sampling.iterations = iterations_;
      // A shared block gives only a ratio, and the luck of its processes outweighs their warmth.
      if (cpu && !sampling.warmup_count && !sampling.warmup_time) sampling.warmup_count = 1;
      variant.restart_timeout();
      const std::int64_t own = warm_up(variant.loop(), sampling, variant.workload.declaration());
      fewest = std::min(own, fewest.value_or(own));
    });
    if (fewest) iterations_ = fewest;
  }

  /// Ends them, unless the next block gets fresh processes without that.
  void release(Workers& workers) {
    if (!variants_.front().workload.declaration().loop_has_own_process ||
        !std::ranges::all_of(variants_, &RunningCase::is_ok))
      workers.clear();
  }

  void run_loops(Order order) {
    get_ready(order, alone_, std::nullopt);
    if (!iterations_) return release(alone_);

    std::vector<SampleLists> samples(variants_.size());
    Seconds spent{0};
    std::int64_t turns = 0;
    for (; !has_had_enough(turns, spent); ++turns) {
      each(order, [&](RunningCase& variant, std::size_t place) {
        variant.restart_timeout();
        const Timing timing = variant.loop().sample(*iterations_);
        timing.add_to(samples[place]);
        spent += timing.wall;
      });
      std::ranges::reverse(order);  // ABBA cancels a steady drift.
    }
    if (shared_iterations_ == 0) choose_shared_iterations(spent / turns);
    each(order, [&](RunningCase& variant, std::size_t place) {
      variant.restart_timeout();
      variant.conclude(variant.finish(std::move(samples[place])));
    });
    release(alone_);
  }

  /// Variants start a little apart, so samples that are to overlap must be longer than that.
  void choose_shared_iterations(Seconds turn) {
    const RunningCase& first = variants_.front();
    const bool is_fixed =
        first.planned.sampling.iterations || first.workload.declaration().single_iteration;
    const double factor =
        is_fixed || turn <= Seconds(0) ? 1 : std::clamp(kSharedTurn / turn, 1.0, 100.0);
    shared_iterations_ = *iterations_ * std::llround(factor);
  }

  bool has_had_enough(std::int64_t turns, Seconds spent) const {
    if (turns % 2 == 1 && turns > 1) return false;
    if (spent >= kLongestTurns) return true;
    return turns >= std::max<std::int64_t>(operations_, 2) &&
           (spent >= kShortestTurns || turns >= kMostTurns);
  }

  std::vector<RunningCase>& variants_;
  Fixtures& fixtures_;
  OnWait on_wait_;
  std::int64_t operations_;
  /// The same for every variant and block.
  std::optional<std::int64_t> iterations_;
  /// For samples on a shared CPU. The first block, which takes turns, chooses it.
  std::int64_t shared_iterations_ = 0;
  std::vector<std::vector<Result>> results_;
  Workers alone_;
  Workers sharing_;
  int shared_cpu_ = 0;
};

/// Where each sample is a new process anyway, a block is one of each. A single worker starts them
/// all, so that nothing but the order tells the variants apart.
class SingleSamples final : public Blocks {
 public:
  SingleSamples(std::vector<RunningCase>& variants, Fixtures& fixtures, OnWait on_wait)
      : variants_(variants),
        fixtures_(fixtures),
        on_wait_(std::move(on_wait)),
        samples_(variants.size()) {}

  std::vector<Readings> run(const Order& order) override {
    prepare(order);
    std::vector<Readings> readings(variants_.size());
    const bool on_shared_cpu = vetted_ == kVettedBlocks && suits_one_cpu_;
    for (const std::size_t place : order) {
      attempt(place, [&](RunningCase& variant) {
        if (on_shared_cpu && !sharing_.empty()) variant.switch_to(*sharing_.front());
        const Timing timing = variant.loop().sample(1);
        variant.switch_to(*worker_);
        timing.add_to(samples_[place]);
        readings[place] = variant.readings_of(timing);
      });
      prepare(order);
    }
    vet_for_one_cpu(readings);
    return readings;
  }

  /// Each of those workers can run any variant, and the order says which does.
  std::vector<Readings> run_together(const Order& order) override {
    prepare(order);
    if (sharing_.empty()) shared_cpu_ = ::sched_getcpu();
    while (sharing_.size() < order.size()) {
      sharing_.emplace_back();
      for (const std::size_t place : order) {
        variants_[place].attempt([&] {
          if (!sharing_.back()) sharing_.back() = worker_on(shared_cpu_, on_wait_);
          variants_[place].enter(*sharing_.back(), fixtures_, place);
          variants_[place].prepare();
        });
      }
    }
    const auto live = [&] { return std::ranges::count_if(variants_, &RunningCase::is_ok); };
    const auto before = live();
    std::vector<SampleLists> samples(variants_.size());
    if (before == 0) return as_readings(samples);
    for (std::size_t i = 0; i < order.size(); ++i) variants_[order[i]].switch_to(*sharing_[i]);
    sample_at_once(variants_, order, shared_cpu_, 1, samples);
    for (RunningCase& variant : variants_) variant.switch_to(*worker_);
    if (live() < before) sharing_.clear();
    std::vector<Readings> readings = as_readings(samples);
    vet_for_one_cpu(readings);
    return readings;
  }

  void finish() override {
    sharing_.clear();
    Order left;
    for (std::size_t place = variants_.size(); place-- > 0;) left.push_back(place);
    for (; !left.empty(); left.pop_back()) {
      prepare(left);
      attempt(left.back(), [&](RunningCase& variant) {
        variant.conclude(variant.finish(std::move(samples_[left.back()])));
        variant.measurement.sampling["iterations"] = 1;
      });
    }
  }

 private:
  /// A variant that ends may have taken the worker with it.
  template <typename Steps>
  void attempt(std::size_t place, const Steps& steps) {
    RunningCase& variant = variants_[place];
    if (!worker_ || !variant.is_ok()) return;
    variant.restart_timeout();
    if (variant.attempt([&] { steps(variant); })) return;
    worker_.reset();
    sharing_.clear();
  }

  /// The CPUs of a virtual machine differ in speed from moment to moment, so turns on one CPU halve
  /// the noise. The first blocks must show that this hides nothing: each variant uses one CPU when
  /// it may use all, and they are too close for the number of CPUs to be changing their work.
  void vet_for_one_cpu(const std::vector<Readings>& readings) {
    if (vetted_ == kVettedBlocks) return;
    ++vetted_;
    std::vector<double> cpu_times;
    for (const Readings& each : readings) {
      if (!each.contains(kCpuTime)) continue;
      cpu_times.push_back(std::get<Samples>(each.at(kCpuTime)).front());
      suits_one_cpu_ &= cpu_times.back() <= 1.05 * std::get<Samples>(each.at("time")).front();
    }
    suits_one_cpu_ &= cpu_times.size() == readings.size() &&
                      std::ranges::max(cpu_times) <= 2 * std::ranges::min(cpu_times);
  }

  void prepare(const Order& order) {
    while (!worker_) {
      worker_ = std::make_unique<Worker>(on_wait_);
      for (const std::size_t place : order) {
        attempt(place, [&](RunningCase& variant) {
          variant.enter(*worker_, fixtures_, place);
          variant.prepare();
          warm_up(variant.loop(), variant.planned.sampling, variant.workload.declaration());
        });
      }
    }
  }

  std::vector<RunningCase>& variants_;
  Fixtures& fixtures_;
  OnWait on_wait_;
  std::unique_ptr<Worker> worker_;
  /// All on one CPU.
  Workers sharing_;
  int shared_cpu_ = 0;
  int vetted_ = 0;
  bool suits_one_cpu_ = true;
  std::vector<SampleLists> samples_;
};

}  // namespace

bool restarts_services(const std::vector<RunningCase>& variants) {
  return std::ranges::any_of(
      variants, [&](const RunningCase& each) { return each.service != variants.front().service; });
}

std::unique_ptr<Blocks> make_blocks(std::vector<RunningCase>& variants, Fixtures& fixtures,
                                    const OnWait& on_wait, std::int64_t operations) {
  if (variants.front().workload.declaration().fresh_process && !restarts_services(variants))
    return std::make_unique<SingleSamples>(variants, fixtures, on_wait);
  return std::make_unique<FreshWorkers>(variants, fixtures, on_wait, operations);
}

}  // namespace ikbench::runner
