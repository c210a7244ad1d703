#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/support/device_workload.h"
#include "harness/workloads/support/multiplier.h"

namespace ikbench {
namespace gemm {
namespace {

namespace param = devices::param;

/// One more goes ahead of them untimed, so that the device is busy when the first is queued.
constexpr int kProductsInASample = 8;

namespace metric {
const MetricSpec time{"time", unit::kSeconds, Better::Lower, MetricKind::Sampled,
                      "For one product, by the device's clock."};
const MetricSpec flops{
    "flops", unit::kFlops, Better::Higher, MetricKind::Sampled, "2 × m × n × k, over that time.",
    true};
const MetricSpec errors{"errors", unit::kCount, Better::Lower, MetricKind::Exact,
                        "Wrong entries: in the first product by the host's check, and in the last "
                        "of each sample by comparison with the first. Any one fails the run."};
}  // namespace metric

class ProductLoop final : public Loop {
 public:
  ProductLoop(platform::BackendChoice choice, const CaseContext& context)
      : choice_(std::move(choice)),
        device_(choice_.backend.device(context.parameters[param::device])),
        health_(device_.facts(), context.parameters),
        multiplier_(health_.explaining([&] {
          return devices::Multiplier(choice_.backend, device_, context.parameters, context.seed);
        })) {}

  void run(benchmark::State& state) override {
    while (state.KeepRunning())
      state.SetIterationTime(health_.explaining([&] { return take_sample(); }).count());
    health_.look();
  }

  Sample describe_sample(Seconds time) override {
    return {{metric::flops, multiplier_.flop() / time.count()}};
  }

  void start_measuring() override { health_.start_measuring(); }

  void finish(Result& result) override {
    platform::describe_device(choice_, device_, result);
    multiplier_.describe(metric::flops, result);
    health_.report(result);
    result.metrics[metric::errors] = Exact{static_cast<double>(wrong_.count)};
    if (wrong_.count == 0) return;
    const std::string fault = fmt::format("device {} gave {}: {}{}", device_.facts().index,
                                          count_of(wrong_.count, "wrong sum"), wrong_.example,
                                          device_.facts().whereabouts());
    result.checks.push_back({"sums are right", Verdict::Fail, fault});
    for (const MetricSpec& spec : {metric::time, metric::flops})
      result.doubts.push_back({spec, Verdict::Pass, "its products are wrong"});
  }

 private:
  Seconds take_sample() {
    for (int product = 0; product <= kProductsInASample; ++product)
      multiplier_.enqueue_product({.start = product == 1, .end = product == kProductsInASample});
    multiplier_.enqueue_comparison({});
    const Seconds time = multiplier_.time_between_marks();
    const devices::WrongEntries wrong = multiplier_.take_wrong_entries();
    if (wrong_.count == 0) wrong_.example = wrong.example;
    wrong_.count += wrong.count;
    return time / kProductsInASample;
  }

  platform::BackendChoice choice_;
  platform::Device& device_;
  devices::Health health_;
  devices::Multiplier multiplier_;
  devices::WrongEntries wrong_;
};

class Gemm final : public devices::DeviceWorkload {
 public:
  Gemm()
      : DeviceWorkload({.name = "gemm",
                        .summary = "A GPU's rate at multiplying matrices, with the product checked",
                        .mode = Mode::Looped,
                        .manual_time = true,
                        .single_iteration = true,
                        .reports_means = true,
                        .parameters = {param::dtype, param::m, param::n, param::k, param::library,
                                       param::backend, param::device, param::hardware_xids},
                        .metrics = devices::with_health({metric::time, metric::flops,
                                                         metric::errors, devices::metric::max_error,
                                                         devices::metric::vendor_library})}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = DeviceWorkload::validate(parameters);
    devices::validate_product(parameters, problems);
    return problems;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<ProductLoop>(choose_backend(context.parameters), context);
  }
};

}  // namespace
}  // namespace gemm

std::unique_ptr<Workload> make_gemm_workload() {
  return std::make_unique<gemm::Gemm>();
}

}  // namespace ikbench
