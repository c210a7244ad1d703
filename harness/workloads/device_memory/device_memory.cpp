#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "harness/base/quantity.h"
#include "harness/platform/memory_budget.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/support/device_kernels.h"
#include "harness/workloads/support/device_workload.h"

namespace ikbench {
namespace device_memory {
namespace {

using devices::Array;
using devices::Word;
using devices::WordPattern;

constexpr std::uint64_t kPage = 4096;
constexpr std::uint64_t kGibibyte = 1 << 30;
/// An array must be so many times the device's cache for its speed to be the memory's.
constexpr std::uint64_t kTimesTheCache = 4;
/// One more goes ahead of them untimed, so that the device is busy when the first is queued.
constexpr int kPassesInASample = 4;
/// Odd, so that no word of an array repeats.
constexpr Word kWordStep = 0x9e3779b97f4a7c15;

namespace param {
using namespace devices::param;
const Parameter<std::string> op{
    {.name = "op",
     .type = ParameterType::Choice,
     .help = "Sum an array, fill one, copy one to another, or STREAM's a = b + 3c.",
     .default_value = "read",
     .keywords = {"read", "write", "copy", "triad"}}};
const Parameter<std::optional<std::uint64_t>> size{
    {.name = "size",
     .type = ParameterType::Size,
     .help = "The bytes in each array: a multiple of 4 KiB. `auto` is 4 GiB, or 1 GiB on a device "
             "that uses the host's memory, and at most a quarter of what is free.",
     .default_value = "auto",
     .minimum = kPage,
     .maximum = 0x1p40,
     .keywords = {"auto"}}};
}  // namespace param

namespace metric {
const MetricSpec time{"time", unit::kSeconds, Better::Lower, MetricKind::Sampled,
                      "For one pass over the arrays, by the device's clock."};
const MetricSpec bandwidth{"bandwidth",
                           unit::kBandwidth,
                           Better::Higher,
                           MetricKind::Sampled,
                           "Bytes read plus bytes written.",
                           true,
                           "memory_limit"};
const MetricSpec memory_limit{
    .name = "memory_limit",
    .unit = unit::kBandwidth,
    .help =
        "What the memory's clock and width can carry. It is known for a whole NVIDIA card "
        "under CUDA, and a whole Instinct under HIP."};
}  // namespace metric

enum class Op { Read, Write, Copy, Triad };

std::uint64_t automatic_size(platform::Device& device) {
  const platform::DeviceFacts& facts = device.facts();
  const std::uint64_t usual = facts.uses_host_memory() ? kGibibyte : 4 * kGibibyte;
  const std::uint64_t size =
      std::min({usual, devices::room_on(device) / 4, facts.largest_buffer.value_or(usual)});
  return std::max(size / kPage * kPage, kPage);
}

Reading limit_of(const platform::DeviceFacts& device, const platform::Monitor& monitor) {
  if (device.uses_host_memory()) return Missing{"the device uses the host's memory", false};
  const Json partition = monitor.facts()["partition"];
  if (monitor.is_divided_by_mig() || monitor.is_virtual_gpu() ||
      (!partition.is_null() && partition != "SPX"))
    return Missing{"the device is only a part of its card", false};
  if (!device.memory_limit)
    return Missing{"the driver does not say what its memory can carry", false};
  return Exact{*device.memory_limit};
}

class PassLoop final : public Loop {
 public:
  PassLoop(platform::BackendChoice choice, const CaseContext& context)
      : choice_(std::move(choice)),
        device_(choice_.backend.device(context.parameters[param::device])),
        health_(device_.facts(), context.parameters),
        kernels_(health_.explaining([&] { return devices::Kernels(device_); })),
        op_(static_cast<Op>(std::ranges::find(param::op.keywords, context.parameters[param::op]) -
                            param::op.keywords.begin())),
        is_automatic_(!context.parameters[param::size]),
        size_(is_automatic_ ? automatic_size(device_) : *context.parameters[param::size]),
        pattern_{context.seed, kWordStep} {
    health_.explaining([&] { make_arrays(); });
  }

  void run(benchmark::State& state) override {
    while (state.KeepRunning()) {
      const Seconds time = health_.explaining([&] {
        for (int pass = 0; pass <= kPassesInASample; ++pass)
          enqueue_pass({.start = pass == 1, .end = pass == kPassesInASample});
        return kernels_.time_between_marks();
      });
      state.SetIterationTime(time.count() / kPassesInASample);
    }
    health_.look();
  }

  Sample describe_sample(Seconds time) override {
    return {{metric::bandwidth, static_cast<double>(size_ * arrays()) / time.count()}};
  }

  void start_measuring() override {
    health_.explaining([&] { poison(); });
    health_.start_measuring();
  }

  void finish(Result& result) override {
    health_.explaining([&] { verify(); });
    platform::describe_device(choice_, device_, result);
    result.effective["size"] = size_;
    health_.report(result);
    const Reading limit = limit_of(device_.facts(), health_.monitor());
    result.metrics[metric::memory_limit] = limit;

    const std::uint64_t cache = device_.facts().cache_bytes.value_or(0);
    if (size_ < kTimesTheCache * cache) {
      const std::string note = fmt::format(
          "arrays of {} are under four times the device's {} cache, which may serve them",
          format_bytes(static_cast<double>(size_)), format_bytes(static_cast<double>(cache)));
      result.limitations.push_back(note);
      if (is_automatic_)
        result.doubts.push_back({metric::bandwidth, Verdict::Pass, note + ": set `size`"});
    } else if (const auto* known = std::get_if<Exact>(&limit)) {
      result.ceilings.push_back({metric::bandwidth, 1.5 * known->value,
                                 "its memory could carry even overclocked, with its cache's help"});
    }
  }

 private:
  std::uint64_t arrays() const { return op_ == Op::Triad ? 3 : op_ == Op::Copy ? 2 : 1; }

  /// What the target must hold after a pass that writes.
  WordPattern expected() const {
    return op_ == Op::Triad ? WordPattern{pattern_.start + 3 * ~pattern_.start, 4 * kWordStep}
                            : pattern_;
  }

  void make_arrays() {
    if (device_.facts().uses_host_memory())
      platform::require_memory(static_cast<double>(size_ * arrays()));
    if (op_ != Op::Write) {
      source_ = kernels_.allocate(size_);
      kernels_.fill(source_, pattern_);
    }
    if (op_ == Op::Triad) {
      second_source_ = kernels_.allocate(size_);
      kernels_.fill(second_source_, {~pattern_.start, kWordStep});
    }
    target_ = op_ == Op::Read ? kernels_.make_sums(source_) : kernels_.allocate(size_);
    poison();
  }

  void poison() {
    kernels_.fill(target_, expected().inverted());
    kernels_.stream().drain();
  }

  void enqueue_pass(platform::Marks marks) {
    switch (op_) {
      case Op::Read: return kernels_.read(source_, target_, marks);
      case Op::Write: return kernels_.write(target_, pattern_, marks);
      case Op::Copy: return kernels_.copy(target_, source_, marks);
      case Op::Triad: return kernels_.triad(target_, source_, second_source_, marks);
    }
  }

  void verify() {
    if (op_ == Op::Read) return verify_sum();
    kernels_.check_and_invert(target_, expected());
    const devices::Mismatches wrong = kernels_.take_mismatches();
    if (wrong.some.empty()) return;
    const devices::Mismatch& first = wrong.some.front();
    throw std::runtime_error(fmt::format(
        "the array that it wrote is wrong: offset {:#x} holds {:#018x}, and should hold {:#018x}",
        first.index * sizeof(Word), first.found, first.expected));
  }

  void verify_sum() {
    std::vector<Word> sums(target_.words());
    kernels_.download(sums.data(), target_);
    const Word count = source_.words();
    if (std::accumulate(sums.begin(), sums.end(), Word{0}) !=
        count * pattern_.start + count / 2 * (count - 1) * pattern_.step)
      throw std::runtime_error("the words that it read do not add up to those of the array");
  }

  platform::BackendChoice choice_;
  platform::Device& device_;
  devices::Health health_;
  devices::Kernels kernels_;
  Op op_;
  bool is_automatic_;
  std::uint64_t size_;
  WordPattern pattern_;
  Array source_;
  Array second_source_;
  /// For a read, each thread's sum.
  Array target_;
};

class DeviceMemory final : public devices::DeviceWorkload {
 public:
  DeviceMemory()
      : DeviceWorkload(
            {.name = "device_memory",
             .summary = "The bandwidth that a kernel reaches in a GPU's memory, against its limit",
             .mode = Mode::Looped,
             .manual_time = true,
             .single_iteration = true,
             .reports_means = true,
             .parameters = {param::op, param::size, param::backend, param::device,
                            param::hardware_xids},
             .metrics =
                 devices::with_health({metric::time, metric::bandwidth, metric::memory_limit})}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = DeviceWorkload::validate(parameters);
    if (const std::uint64_t size = parameters[param::size].value_or(0); size % kPage != 0) {
      problems.push_back({{"size"},
                          "`size` must be a multiple of 4 KiB",
                          fmt::format("write {}KiB, or a size in MiB or GiB", size / kPage * 4)});
    }
    return problems;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<PassLoop>(choose_backend(context.parameters), context);
  }
};

}  // namespace
}  // namespace device_memory

std::unique_ptr<Workload> make_device_memory_workload() {
  return std::make_unique<device_memory::DeviceMemory>();
}

}  // namespace ikbench
