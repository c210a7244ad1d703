#include "harness/workloads/memory/memory_loop.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/platform/memory_budget.h"
#include "harness/workloads/memory/arrays.h"
#include "harness/workloads/memory/metrics.h"
#include "harness/workloads/memory/team.h"
#include "harness/workloads/memory/trial.h"

namespace ikbench::memory {
namespace {

/// One thread's part of the work.
struct alignas(kLine) Share {
  Range range;
  Slice slice;
  /// What a pass of Read must sum to.
  std::uint64_t sum = 0;
  bool wrong_sum = false;
  std::optional<std::size_t> wrong_byte;
};

class MemoryLoop : public Loop {
 public:
  explicit MemoryLoop(const Setup& setup)
      : team_(setup.placement.cpus),
        setup_(setup),
        arrays_(setup.op, setup.size, {setup.huge_pages, setup.placement.node}, setup.seed),
        kernel_(setup.kernels.front()) {
    if (setup.placement.remote && !arrays_.bound()) {
      // Such a node is another job's, or a GPU's own memory, as on a GH200.
      throw Inapplicable(
          fmt::format("NUMA node {} has no CPU for us, and the system refused to bind to it",
                      *setup.placement.node));
    }
    for (std::size_t member = 0; member < team_.size(); ++member) {
      const Range range = share_of({0, setup.size}, member, team_.size());
      shares_.push_back({.range = range, .slice = arrays_.slice(range)});
    }
    touch_arrays();
    if (setup.kernels.size() > 1) choose_kernel();
  }

  void run(benchmark::State& state) override {
    const auto passes = static_cast<std::int64_t>(state.max_iterations);
    const Team::Job job = [this, passes](std::size_t member) {
      Share& share = shares_[member];
      const std::uint64_t expected = share.sum * static_cast<std::uint64_t>(passes);
      if (kernel_.run(share.slice, passes) != expected) share.wrong_sum = true;
    };
    while (state.KeepRunningBatch(state.max_iterations)) {
      state.SetIterationTime(team_.run(job).count());
    }
  }

  Sample describe_sample(Seconds time) override {
    Sample sample{{metric::bandwidth, traffic() / time.count()}};
    if (copies()) sample[metric::copy_rate] = static_cast<double>(setup_.size) / time.count();
    return sample;
  }

  /// The samples that count must then produce the result themselves.
  void start_measuring() override {
    team_.run([&](std::size_t member) { arrays_.poison(shares_[member].range); });
  }

  void finish(Result& result) override {
    verify();
    if (!copies())
      result.metrics[metric::copy_rate] = Missing{"only copy and memcpy deliver a copy"};
    result.effective = effective_settings();
    result.limitations = limitations();
  }

 private:
  bool copies() const { return setup_.op == Op::Copy || setup_.op == Op::Memcpy; }
  double traffic() const { return static_cast<double>(setup_.size) * array_count(setup_.op); }

  /// Each thread is the first to touch its share, which puts those pages on its node.
  void touch_arrays() {
    // Asking costs more than a whole small case, whose arrays get no huge pages anyway.
    const bool ask = setup_.huge_pages && setup_.size >= platform::Mapping::kLeastHugeSize;
    const auto before = ask ? platform::huge_page_bytes() : 0;
    team_.run([&](std::size_t member) {
      const std::uint64_t sum = arrays_.fill(shares_[member].range);
      if (setup_.op == Op::Read) shares_[member].sum = sum;
    });
    const auto after = ask ? platform::huge_page_bytes() : 0;
    if (before && after) {
      const double gained = static_cast<double>(*after) - static_cast<double>(*before);
      huge_page_share_ = std::clamp(gained / traffic(), 0.0, 1.0);
    }
  }

  void choose_kernel() {
    const std::vector<Kernel>& kernels = setup_.kernels;
    const std::size_t windows = trial_windows(setup_.size / team_.size());
    const std::vector<Seconds> times =
        run_trial(kernels.size(), windows, [&](std::size_t candidate, std::size_t window) {
          return team_.run([&](std::size_t member) {
            const Range range = share_of(shares_[member].range, window, windows);
            kernels[candidate].run(arrays_.slice(range), 1);
          });
        });
    kernel_ = kernels[static_cast<std::size_t>(std::ranges::min_element(times) - times.begin())];
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      const double bandwidth = traffic() / static_cast<double>(windows) / times[index].count();
      trial_[kernels[index].name] = std::round(bandwidth);
    }
  }

  void verify() {
    team_.run([&](std::size_t member) {
      shares_[member].wrong_byte = arrays_.first_mismatch(shares_[member].range);
    });
    for (const Share& share : shares_) {
      if (!share.wrong_byte && !share.wrong_sum) continue;
      throw std::runtime_error(fmt::format(
          "verification failed with the kernel '{}': {}", kernel_.name,
          share.wrong_byte ? fmt::format("byte {} of the result is wrong", *share.wrong_byte)
                           : "the sum of what was read is wrong"));
    }
  }

  Json effective_settings() const {
    Json settings{{"size", setup_.size},
                  {"threads", team_.size()},
                  {"cpus", setup_.placement.cpus},
                  {"numa", setup_.placement.node},
                  {"kernel", kernel_.name},
                  {"stores", kernel_.stores},
                  {"huge_page_share", huge_page_share_}};
    if (!trial_.is_null()) settings["trial"] = trial_;
    return settings;
  }

  std::vector<std::string> limitations() const {
    const platform::Topology& machine = platform::topology();
    std::vector<std::string> notes;
    if (auto note = cache_limitation(machine, setup_.size, array_count(setup_.op))) {
      notes.push_back(std::move(*note));
    }
    if (setup_.placement.remote) {
      notes.emplace_back("The NUMA node has no CPU for us, so the threads ran on other nodes.");
    }
    if (!arrays_.bound() && machine.nodes.size() > 1) {
      notes.emplace_back(
          "The system refused to bind memory, so only first touch put the arrays on the node.");
    }
    if (!team_.pinned()) notes.emplace_back("The system refused to pin the threads.");
    return notes;
  }

  Team team_;
  Setup setup_;
  Arrays arrays_;
  std::vector<Share> shares_;
  Kernel kernel_;
  /// Each candidate's bandwidth, if there was a trial.
  Json trial_;
  std::optional<double> huge_page_share_;
};

}  // namespace

std::unique_ptr<Loop> make_loop(const Setup& setup) {
  platform::require_memory(static_cast<double>(setup.size) * array_count(setup.op),
                           setup.placement.node);
  return std::make_unique<MemoryLoop>(setup);
}

}  // namespace ikbench::memory
