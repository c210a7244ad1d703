#include "harness/app/environment_record.h"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/os/environment.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/pci_gpus.h"
#include "harness/platform/host.h"
#include "harness/platform/memory_budget.h"
#include "harness/platform/topology.h"

namespace ikbench::app {
namespace {

std::vector<std::string> names_of_relevant_variables() {
  auto names = list_of(assignments_in(own_environment()), [](auto& each) { return each.first; });
  std::erase_if(names, std::not_fn(platform::bears_on_speed));
  return names;
}

Json gpus_on_the_bus() {
  Json::array_t gpus;
  for (const platform::PciGpu& gpu : platform::pci_gpus()) {
    gpus.emplace_back(
        Json{{"pci_address", gpu.address}, {"pci_id", gpu.id}, {"kernel_driver", gpu.driver}});
  }
  return gpus;
}

}  // namespace

evidence::Draft draft_environment() {
  evidence::Draft draft{.kind = "environment",
                        .claim_class = "observed",
                        .started = std::chrono::system_clock::now()};
  const platform::Host host = platform::describe_host();
  const platform::Topology& topology = platform::topology();
  const auto add_metric = [&](const char* name, const char* unit, const Json& value) {
    draft.metrics.push_back({name, optional_number(value), unit, "value"});
    if (value.is_null()) draft.missing.emplace_back(name);
  };
  add_metric("cpu_count", unit::kCount, topology.cpus.size());
  add_metric("memory", unit::kBytes, host.memory);
  add_metric("last_level_cache", unit::kBytes, topology.last_level_cache);

  Json::array_t nodes;
  for (const platform::NumaNode& node : topology.nodes) {
    nodes.emplace_back(Json{{"id", node.id}, {"cpus", node.cpus}, {"has_memory", node.has_memory}});
  }
  draft.data = Json{{"os", host.os},
                    {"kernel", host.kernel},
                    {"architecture", host.architecture},
                    {"cpu", host.cpu},
                    {"governor", host.governor},
                    {"huge_pages", host.huge_pages},
                    {"numa_nodes", std::move(nodes)},
                    {"memory_limit", platform::cgroup_memory_limit()},
                    {"container", host.container},
                    {"gpus", gpus_on_the_bus()},
                    {"gpu_module", platform::gpu_module_version()},
                    {"variables", names_of_relevant_variables()},
                    {"compiler", __VERSION__},
                    {"optimised", platform::is_optimised_build()},
                    {"simulated", system_is_simulated()}};
  draft.summary = fmt::format(
      "{}, {}, {}Linux {}", host.cpu.value_or(host.architecture),
      count_of(topology.cpus.size(), "CPU"),
      host.memory ? format_bytes(static_cast<double>(*host.memory)) + ", " : "", host.kernel);
  if (!platform::is_optimised_build())
    draft.limitations.emplace_back(
        "ikbench was built without optimisation, so its own loops run slowly");
  if (system_is_simulated()) {
    draft.limitations.emplace_back(
        "IKBENCH_SYSROOT is set: the machine's facts are simulated, not this machine's");
  }
  draft.ended = std::chrono::system_clock::now();
  return draft;
}

}  // namespace ikbench::app
