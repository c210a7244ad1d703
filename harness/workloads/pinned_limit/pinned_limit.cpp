#include <fmt/format.h>
#include <unistd.h>

#include "harness/platform/memory_budget.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/pinned_limit/search.h"
#include "harness/workloads/support/device_workload.h"

namespace ikbench {
namespace pinned_limit {
namespace {

namespace param {
using namespace devices::param;
const Parameter<std::uint64_t> cap{
    {.name = "cap",
     .type = ParameterType::Size,
     .help = "The most to try. The search also stops at 75% of the memory that "
             "the machine and the cgroup have available.",
     .default_value = "24GiB",
     .minimum = 1 << 20}};
}  // namespace param

namespace metric {
const MetricSpec pinnable{"pinnable",
                          unit::kBytes,
                          Better::Higher,
                          MetricKind::Exact,
                          "The largest pinned allocation that succeeded, to within 32 MiB.",
                          true};
const MetricSpec capped{.name = "capped",
                        .unit = unit::kCount,
                        .help =
                            "1 if the search stopped before the driver refused, which makes "
                            "`pinnable` a lower bound; else 0."};
}  // namespace metric

Declaration declare() {
  return {
      .name = "pinned_limit",
      .summary = "How much host memory a GPU's driver will page-lock in one piece",
      .mode = Mode::OneShot,
      .parameters = {param::backend, param::device, param::cap, param::hardware_xids},
      .metrics = devices::with_health({metric::pinnable, metric::capped}),
  };
}

struct Cap {
  std::uint64_t bytes;
  std::string source;
};

Cap lowest_cap(std::uint64_t requested, const platform::DeviceFacts& device) {
  constexpr std::uint64_t kMebibyte = 1 << 20;
  Cap cap{requested, "`cap`"};
  const platform::MemoryBudget budget = platform::available_memory();
  if (const std::uint64_t share = budget.bytes / 4 * 3 / kMebibyte * kMebibyte; share < cap.bytes) {
    cap = {share, fmt::format("75% of what {} has available", budget.limited_by)};
  }
  if (device.largest_buffer && *device.largest_buffer < cap.bytes) {
    cap = {*device.largest_buffer, "the largest buffer that the device allows"};
  }
  if (cap.bytes == 0) throw Skip("there is no memory to try: " + cap.source + " is under 1 MiB");
  return cap;
}

bool can_pin(platform::Device& device, std::uint64_t size) {
  try {
    const platform::Handle memory = device.allocate_pinned(size);
    // An address proves nothing where a driver allocates lazily, so write to every page.
    auto* bytes = static_cast<volatile char*>(memory.get());
    const auto page = static_cast<std::uint64_t>(::getpagesize());
    for (std::uint64_t at = 0; at < size; at += page) bytes[at] = 1;
    return true;
  } catch (const platform::OutOfMemory&) {
    return false;
  }
}

class PinnedLimit final : public devices::DeviceWorkload {
 public:
  PinnedLimit() : DeviceWorkload(declare()) {}

  Result measure(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    const platform::BackendChoice choice = choose_backend(parameters);
    platform::Device& device = choice.backend.device(parameters[param::device]);
    // A device too full for a context must skip the case, and not pass for a limit of zero.
    device.make_stream();

    const Cap cap = lowest_cap(parameters[param::cap], device.facts());
    devices::Health health(device.facts(), parameters);
    health.start_measuring();
    const std::uint64_t pinnable = largest_that_fits(cap.bytes, [&](std::uint64_t size) {
      return health.explaining([&] { return can_pin(device, size); });
    });
    const bool capped = pinnable == cap.bytes;

    Result result;
    platform::describe_device(choice, device, result);
    health.report(result);
    result.effective["cap"] = cap.bytes;
    result.metrics[metric::pinnable] = Exact{static_cast<double>(pinnable)};
    result.metrics[metric::capped] = Exact{capped ? 1.0 : 0.0};
    if (capped) {
      result.limitations.push_back("pinnable is a lower bound: the search stopped at " +
                                   cap.source);
    } else {
      result.findings.push_back(fmt::format(
          "the driver refuses to pin much more than {}; containers and WSL2 can set such a limit",
          format_bytes(static_cast<double>(pinnable))));
    }
    if (device.facts().attachment == platform::Attachment::Cpu) {
      result.limitations.emplace_back(
          "a CPU device need not lock pages, so this is only what its driver could allocate");
    }
    return result;
  }
};

}  // namespace
}  // namespace pinned_limit

std::unique_ptr<Workload> make_pinned_limit_workload() {
  return std::make_unique<pinned_limit::PinnedLimit>();
}

}  // namespace ikbench
