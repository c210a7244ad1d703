#include "harness/workloads/memory/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/workloads/memory/arrays.h"
#include "harness/workloads/memory/memory_loop.h"

namespace ikbench {
namespace memory {
namespace {

constexpr const char* kAuto = "auto";
/// The team times a batch itself, at the cost of two clock readings, so a short one will do.
constexpr Seconds kSampleTime{200e-6};

/// In the order of Op.
std::vector<std::string> op_names() {
  return {"copy", "memcpy", "read", "write", "triad"};
}

Op op_of(const Parameters& parameters) {
  const std::vector<std::string> names = op_names();
  return static_cast<Op>(std::ranges::find(names, as_text(parameters, "op")) - names.begin());
}

/// Nothing, for a keyword.
template <typename T>
std::optional<T> integer_of(const Json& value) {
  if (value.is_string()) return std::nullopt;
  return static_cast<T>(as_integer(value));
}

std::vector<std::string> kernel_choices(Op op) {
  std::vector<std::string> choices = kernel_names(op);
  choices.insert(choices.begin(), kAuto);
  return choices;
}

std::vector<ParameterSpec> declare_parameters() {
  std::vector<std::string> kernels = kernel_choices(Op::Copy);
  kernels.push_back(kernel_names(Op::Memcpy).front());
  return {
      {.name = "op",
       .type = ParameterType::Choice,
       .help = "What a pass does. `copy` is the tuned copy and `memcpy` the C library's; `read` "
               "sums an array and `write` fills one; `triad` is STREAM's a = b + 3c on doubles.",
       .default_value = "copy",
       .keywords = op_names()},
      {.name = "size",
       .type = ParameterType::Size,
       .help = "The size of each array, which the threads divide among them. `auto` is four times "
               "the sum of the last-level caches.",
       .default_value = kAuto,
       .minimum = 64,
       .maximum = 0x1p50,
       .keywords = {kAuto}},
      {.name = "threads",
       .type = ParameterType::Integer,
       .help = "How many threads, each pinned to its own CPU. `all` is one for every CPU that we "
               "may use, or for every one on the node if `numa` names one.",
       .default_value = "1",
       .minimum = 1,
       .maximum = 8192,
       .keywords = {"all"}},
      {.name = "numa",
       .type = ParameterType::Integer,
       .help = "The NUMA node for the arrays and the threads. `auto` spreads the threads, each "
               "with its share of the arrays on its own node. `all` gives a case for each node "
               "that has memory.",
       .default_value = kAuto,
       .minimum = 0,
       .maximum = 65535,
       .keywords = {kAuto},
       .discovered_from = std::vector<std::string>()},
      {.name = "huge_pages",
       .type = ParameterType::Boolean,
       .help = "Ask for transparent huge pages for arrays of 1 MiB or more; false forbids them.",
       .default_value = "true"},
      {.name = "kernel",
       .type = ParameterType::Choice,
       .help = "The loop that does the op; `_x2`, `_x4` and `_x8` interleave that many streams. "
               "`auto` takes the winner of a short trial, or the widest vectors if the arrays fit "
               "in cache.",
       .default_value = kAuto,
       .keywords = kernels},
  };
}

std::vector<MetricSpec> declare_metrics() {
  return {
      {.name = "bandwidth",
       .unit = unit::kBandwidth,
       .better = Better::Higher,
       .kind = MetricKind::Sampled,
       .help = "Bytes read plus bytes written, as STREAM counts them: `size` once for read and "
               "write, twice for copy and memcpy, three times for triad.",
       .headline = true},
      {.name = "time",
       .unit = unit::kSeconds,
       .better = Better::Lower,
       .kind = MetricKind::Sampled,
       .help = "One pass over the arrays, until the last thread has finished.",
       .headline = true},
      {.name = "copy_rate",
       .unit = unit::kBandwidth,
       .better = Better::Higher,
       .kind = MetricKind::Sampled,
       .help = "Bytes delivered, which is half of `bandwidth`. For copy and memcpy only."},
  };
}

std::vector<Kernel> kernels_to_try(const std::string& name, Op op, std::size_t size) {
  if (name != kAuto) return {kernel_named(op, name)};
  std::vector<Kernel> kernels = candidates_for(op);
  if (fits_in_cache(platform::topology(), size, array_count(op))) kernels.resize(1);
  return kernels;
}

class MemoryWorkload : public Workload {
 public:
  MemoryWorkload()
      : Workload({.name = "memory",
                  .summary = "Host memory bandwidth, on pinned threads and with verified results",
                  .mode = Mode::Looped,
                  .manual_time = true,
                  .sample_time = kSampleTime,
                  .parameters = declare_parameters(),
                  .metrics = declare_metrics()}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems;
    const Op op = op_of(parameters);
    const std::size_t size = integer_of<std::size_t>(lookup(parameters, "size")).value_or(0);
    if (op == Op::Triad && size % sizeof(double) != 0) {
      problems.push_back({{"size"},
                          "triad works on doubles, so its size must be a multiple of 8 bytes",
                          fmt::format("write {}", size - size % sizeof(double))});
    }
    if (const std::string& kernel = as_text(parameters, "kernel"); kernel != kAuto) {
      const std::vector<std::string> choices = kernel_choices(op);
      if (std::ranges::find(choices, kernel) == choices.end()) {
        problems.push_back({{"kernel"},
                            fmt::format("{} has no kernel '{}'", as_text(parameters, "op"), kernel),
                            "choose from " + join(choices, ", ")});
      }
    }
    return problems;
  }

  std::vector<std::string> discover(std::string_view /*parameter*/,
                                    const Parameters& /*parameters*/) override {
    std::vector<std::string> ids;
    for (const platform::NumaNode& node : platform::topology().nodes) {
      if (node.has_memory) ids.push_back(std::to_string(node.id));
    }
    if (ids.empty()) throw Skip("no NUMA node reports any memory");
    return ids;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    const platform::Topology& machine = platform::topology();
    const Op op = op_of(parameters);
    const std::size_t size =
        integer_of<std::size_t>(lookup(parameters, "size")).value_or(size_beyond_caches(machine));
    return make_loop(
        {.op = op,
         .size = size,
         .placement = place(machine, integer_of<std::size_t>(lookup(parameters, "threads")),
                            integer_of<int>(lookup(parameters, "numa"))),
         .huge_pages = as_bool(parameters, "huge_pages"),
         .kernels = kernels_to_try(as_text(parameters, "kernel"), op, size),
         .seed = context.seed});
  }
};

}  // namespace
}  // namespace memory

std::unique_ptr<Workload> make_memory_workload() {
  return std::make_unique<memory::MemoryWorkload>();
}

}  // namespace ikbench
