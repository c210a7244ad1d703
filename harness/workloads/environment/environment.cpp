#include "harness/workloads/environment/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/text.h"
#include "harness/platform/device/monitor.h"
#include "harness/platform/device/pci_gpus.h"
#include "harness/platform/device/selection.h"
#include "harness/platform/host.h"
#include "harness/platform/memory_budget.h"
#include "harness/platform/topology.h"
#include "harness/workloads/environment/loaded_link.h"

namespace ikbench {
namespace {

constexpr const char* kHostOnly = "Of the host: ";
constexpr const char* kDeviceOnly = "Of a device: ";

MetricSpec fact(const char* name, const char* unit, std::string help, bool headline = false) {
  return {.name = name, .unit = unit, .help = std::move(help), .headline = headline};
}

std::vector<MetricSpec> all_metrics() {
  const std::string host = kHostOnly;
  const std::string device = kDeviceOnly;
  const char* count = unit::kCount;
  return {
      fact("gpu_count", count, "The GPUs that the back end shows. Zero is a measurement.", true),
      fact("memory", unit::kBytes, "All the memory of the host, or of the device.", true),
      fact("memory_free", unit::kBytes, "What of it can be used now, within any cgroup's limit."),
      fact("cpu_count", count, host + "the CPUs that this process may use."),
      fact("numa_nodes", count, host + "its NUMA nodes."),
      fact("pci_gpu_count", count, host + "the GPUs on its PCI bus, usable or not."),
      fact("link_gen", count, device + "the PCIe generation of its narrowest link, under load."),
      fact("link_width", count, device + "that link's lanes."),
      fact("max_link_gen", count, device + "the generation that its narrowest link supports."),
      fact("max_link_width", count, device + "the lanes that it supports."),
      fact("ecc_corrected", count, device + "corrected ECC errors since the driver loaded."),
      fact("ecc_uncorrected", count, device + "uncorrected ones."),
      fact("remapped_rows", count,
           device + "memory rows replaced by spares; on AMD, pages retired."),
      fact("remap_pending", count, device + "1 if one waits for a reset; else 0."),
      fact("remap_failed", count, device + "1 if one could not be replaced; else 0."),
      fact("replays", count, device + "PCIe replays since the driver loaded."),
      fact("throttled", count, device + "1 if heat or a power brake is slowing it now; else 0."),
      fact("processes", count, device + "the other processes that compute on it."),
      fact("temperature", count, device + "in degrees Celsius."),
      fact("power_limit", count, device + "in watts.")};
}

Declaration declare() {
  ParameterSpec device = platform::device_parameter();
  device.default_value.reset();
  device.help += " Left out, the case is of the host.";
  return {.name = "environment",
          .summary = "The inventory and health of the host or of one GPU, as facts to gate on",
          .mode = Mode::OneShot,
          .record_kind = "environment",
          .parameters = {platform::backend_parameter(), device},
          .metrics = all_metrics()};
}

Exact count_of_items(std::size_t count) {
  return {static_cast<double>(count)};
}

Reading reading_of(const platform::GpuFacts& facts, const std::string& name) {
  const Value& value = facts[name];
  if (value.is_null()) return Missing{facts.reason_for(name)};
  if (value.is_list()) return Exact{value.list().empty() ? 0.0 : 1.0, join(value.texts(), ", ")};
  return Exact{value.is_number() ? value.number() : value.boolean() ? 1.0 : 0.0};
}

class Environment final : public Workload {
 public:
  Environment() : Workload(declare()) {}

  std::vector<MetricSpec> metrics(const Parameters& parameters) const override {
    std::vector<MetricSpec> own = declaration().metrics;
    const char* others = parameters["device"].is_null() ? kDeviceOnly : kHostOnly;
    std::erase_if(own, [&](const MetricSpec& spec) { return spec.help.starts_with(others); });
    return own;
  }

  std::vector<std::string> discover(std::string_view /*parameter*/,
                                    const Parameters& parameters) override {
    return platform::device_numbers(choose_gpus(parameters).backend);
  }

  Result measure(const CaseContext& context) override {
    return context.parameters["device"].is_null() ? describe_host(context.parameters)
                                                  : describe_gpu(context.parameters);
  }

 private:
  /// A CPU under OpenCL can stand in for a device in a copy, but not in an inventory.
  platform::BackendChoice choose_gpus(const Parameters& parameters) {
    platform::BackendChoice choice = backends_.choose(parameters["backend"].text());
    if (choice.backend.device(0).facts().attachment != platform::Attachment::Cpu) return choice;
    choice.passed_over.emplace_back("OpenCL: only a CPU");
    throw Skip(fmt::format("no GPU ({})", join(choice.passed_over, "; ")));
  }

  Result describe_host(const Parameters& parameters) {
    const platform::Host host = platform::describe_host();
    const std::size_t on_the_bus = platform::pci_gpus().size();
    Result result{.subject = host.cpu.value_or(host.architecture)};
    std::size_t gpus = 0;
    try {
      const platform::BackendChoice choice = choose_gpus(parameters);
      gpus = choice.backend.devices.size();
      Result first;
      platform::describe_device(choice, choice.backend.device(0), first);
      result.identity = first.identity;
      result.effective.set("backend", choice.backend.key);
      result.metrics["gpu_count"] = count_of_items(gpus);
    } catch (const Skip& absence) {
      result.findings.emplace_back(absence.what());
      result.metrics["gpu_count"] = Exact{0};
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
    if (gpus < on_the_bus) {
      result.findings.push_back(fmt::format("the PCI bus has {}; `ikbench doctor` says more",
                                            count_of(on_the_bus, "GPU")));
    }
    result.metrics["pci_gpu_count"] = count_of_items(on_the_bus);
    result.metrics["cpu_count"] = count_of_items(platform::topology().cpus.size());
    result.metrics["numa_nodes"] = count_of_items(platform::topology().nodes.size());
    result.metrics["memory_free"] = count_of_items(platform::available_memory().bytes);
    if (host.memory) result.metrics["memory"] = Exact{static_cast<double>(*host.memory)};
    return result;
  }

  Result describe_gpu(const Parameters& parameters) {
    const platform::BackendChoice choice = choose_gpus(parameters);
    platform::Device& device = choice.backend.device(parameters["device"].integer());
    // Before the link is loaded, which takes memory and makes us one of its processes.
    const platform::GpuFacts& facts =
        untouched_.try_emplace(&device, platform::Monitor(device.facts()).facts()).first->second;
    Result result;
    platform::describe_device(choice, device, result);
    Value gpu = result.identity["gpu"];
    gpu.set("clocks", facts["clocks"]);
    result.identity.set("gpu", std::move(gpu));
    for (const MetricSpec& spec : metrics(parameters))
      result.metrics[spec.name] = reading_of(facts, spec.name);
    result.metrics["gpu_count"] = count_of_items(choice.backend.devices.size());
    result.findings = platform::ailments_in(facts);
    environment::report_link(device, result);
    return result;
  }

  platform::Backends backends_;
  std::map<const platform::Device*, platform::GpuFacts> untouched_;
};

}  // namespace

std::unique_ptr<Workload> make_environment_workload() {
  return std::make_unique<Environment>();
}

}  // namespace ikbench
