#include "harness/workloads/environment/environment.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/platform/device/census.h"
#include "harness/platform/device/monitor.h"
#include "harness/platform/device/pci_gpus.h"
#include "harness/platform/device/selection.h"
#include "harness/platform/host.h"
#include "harness/platform/memory_budget.h"
#include "harness/platform/topology.h"
#include "harness/workloads/environment/loaded_link.h"
#include "harness/workloads/environment/nvlink_report.h"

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
      fact("gpu_count", count,
           "The GPUs that the back end shows. A card's partitions count once, and integrated "
           "graphics beside a card not at all. Zero is a measurement.",
           true),
      fact("memory", unit::kBytes, "All the memory of the host, or of the device.", true),
      fact("memory_free", unit::kBytes, "What of it can be used now, within any cgroup's limit."),
      fact("cpu_count", count, host + "the CPUs that this process may use."),
      fact("numa_nodes", count, host + "its NUMA nodes."),
      fact("pci_gpu_count", count, host + "the GPUs on its PCI bus, usable or not."),
      fact("expected_gpu_count", count,
           host + "the cards of the back end's vendor that this process is meant to have."),
      fact("lost_gpus", count, host + "the GPUs that have left the bus or need a reset."),
      fact("sick_hidden_gpus", count,
           host + "the cards that MIG hides from CUDA, and in which NVML shows a fault."),
      fact("link_gen", count, device + "the PCIe generation of its narrowest link, under load."),
      fact("link_width", count, device + "that link's lanes."),
      fact("max_link_gen", count, device + "the generation that its narrowest link supports."),
      fact("max_link_width", count, device + "the lanes that it supports."),
      fact("ecc_enabled", count, device + "1 if its memory has ECC switched on; else 0."),
      fact("ecc_corrected", count, device + "corrected ECC errors since the driver loaded."),
      fact("ecc_uncorrected", count, device + "uncorrected ones."),
      fact("remapped_rows", count,
           device + "memory rows replaced by spares; on AMD and before Ampere, pages retired."),
      fact("remap_pending", count, device + "1 if one waits for a reset; else 0."),
      fact("remap_failed", count,
           device + "1 if one could not be replaced, or no spare is left; else 0."),
      fact("replays", count, device + "PCIe replays since the driver loaded."),
      fact("nvlinks_up", count, device + "its NVLinks that are up."),
      fact("nvlinks_down", count, device + "those that are down."),
      fact("unused_nvlinks", count,
           device + "how many may be down, going by other cards of its model and by how bridges "
                    "are fitted."),
      fact("fabric_failures", count,
           device + "failed NVLink recoveries, or uncorrected errors of Infinity Fabric, since "
                    "the driver loaded."),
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
  const Json& value = facts[name];
  if (value.is_null()) return Missing{facts.reason_for(name)};
  if (value.is_array())
    return Exact{as_list(value).empty() ? 0.0 : 1.0, join(as_texts(value), ", ")};
  return Exact{value.is_number() ? as_number(value) : as_bool(value) ? 1.0 : 0.0};
}

/// The cards that MIG keeps CUDA from showing cannot be copied to, but NVML tells of their health.
void report_hidden_cards(const std::vector<std::string>& addresses, Result& result) {
  std::size_t sick = 0;
  for (const std::string& address : addresses) {
    const platform::Monitor monitor(address);
    std::vector<std::string> ailments = platform::ailments_in(monitor.facts());
    for (const platform::Hop& hop : monitor.hops()) {
      if (hop.is_width_sure && hop.current && hop.supported &&
          hop.current->width < hop.supported->width)
        ailments.push_back(fmt::format("its link has {} of its {} lanes", hop.current->width,
                                       hop.supported->width));
    }
    result.limitations.push_back(fmt::format(
        "nothing was copied to the GPU at {}, since CUDA shows a MIG instance instead; choose it "
        "with CUDA_VISIBLE_DEVICES to measure it",
        address));
    if (ailments.empty()) continue;
    ++sick;
    result.findings.push_back(fmt::format("the GPU at {}: {}", address, join(ailments, "; ")));
  }
  result.metrics["sick_hidden_gpus"] = count_of_items(sick);
}

/// `backend` is null if none shows a GPU.
void report_census(const platform::Backend* backend, Result& result) {
  const platform::Census census = platform::take_census(backend);
  const std::size_t on_the_bus = platform::pci_gpus().size();
  if (!result.error) result.metrics["gpu_count"] = count_of_items(census.present);
  result.metrics["expected_gpu_count"] = count_of_items(census.present + census.missing.size());
  result.metrics["pci_gpu_count"] = count_of_items(on_the_bus);
  result.limitations = census.excused;
  report_hidden_cards(census.behind_mig, result);
  if (!census.missing.empty() || !census.excused.empty()) {
    result.findings.push_back(fmt::format(
        "the PCI bus has {}{}; `ikbench doctor` says more", count_of(on_the_bus, "GPU"),
        census.missing.empty() ? "" : ", and no back end shows " + join(census.missing, ", ")));
  }

  const auto answer = platform::lost_gpus();
  auto losses = platform::if_known(answer);
  // A machine with no sign of any GPU has lost none.
  if (!losses && backend == nullptr && !result.error) losses.emplace();
  result.metrics["lost_gpus"] =
      losses ? Reading(count_of_items(losses->size())) : std::get<Missing>(answer);
  if (!losses || losses->empty()) return;
  for (const std::string& loss : *losses) add_once(result.findings, loss);
  // A lost GPU can stop the whole driver. Gates do not judge a case in error, but this counts.
  if (result.error) result.checks.push_back({"no GPU is lost", Verdict::Fail, join(*losses, "; ")});
}

/// NVML and sysfs give no size, or only a share, for memory that a GPU shares with the host.
void report_memory(const platform::DeviceFacts& device, const platform::GpuFacts& facts,
                   Result& result) {
  if (device.uses_host_memory() && device.memory_bytes) {
    result.metrics["memory"] = count_of_items(*device.memory_bytes);
  } else if (facts["memory"].is_null() && facts["mig"] == true) {
    result.metrics["memory"] =
        Missing{"a MIG instance has only a part of the card's memory", false};
  }
}

class Environment final : public Workload {
 public:
  Environment() : Workload(declare()) {}

  std::vector<MetricSpec> metrics(const Parameters& parameters) const override {
    std::vector<MetricSpec> own = declaration().metrics;
    const char* others = lookup(parameters, "device").is_null() ? kDeviceOnly : kHostOnly;
    std::erase_if(own, [&](const MetricSpec& spec) { return spec.help.starts_with(others); });
    return own;
  }

  std::vector<std::string> discover(std::string_view /*parameter*/,
                                    const Parameters& parameters) override {
    return platform::device_numbers(choose_gpus(parameters).backend);
  }

  Result measure(const CaseContext& context) override {
    return lookup(context.parameters, "device").is_null() ? describe_host(context.parameters)
                                                          : describe_gpu(context.parameters);
  }

 private:
  /// A CPU under OpenCL can stand in for a device in a copy, but not in an inventory.
  platform::BackendChoice choose_gpus(const Parameters& parameters) {
    platform::BackendChoice choice = backends_.choose(as_text(parameters, "backend"));
    if (choice.backend.device(0).facts().attachment != platform::Attachment::Cpu) return choice;
    choice.passed_over.emplace_back("OpenCL: only a CPU");
    throw Skip(fmt::format("no GPU ({})", join(choice.passed_over, "; ")));
  }

  Result describe_host(const Parameters& parameters) {
    const platform::Host host = platform::describe_host();
    Result result{.subject = host.cpu.value_or(host.architecture)};
    const platform::Backend* backend = nullptr;
    try {
      const platform::BackendChoice choice = choose_gpus(parameters);
      backend = &choice.backend;
      Result first;
      platform::describe_device(choice, *backend->cards().front(), first);
      result.identity = first.identity;
      result.effective["backend"] = choice.backend.key;
    } catch (const Skip& absence) {
      result.findings.emplace_back(absence.what());
    } catch (const std::runtime_error& error) {
      result.error = error.what();
    }
    report_census(backend, result);
    result.metrics["cpu_count"] = count_of_items(platform::topology().cpus.size());
    result.metrics["numa_nodes"] = count_of_items(platform::topology().nodes.size());
    result.metrics["memory_free"] = count_of_items(platform::available_memory().bytes);
    if (host.memory) result.metrics["memory"] = Exact{static_cast<double>(*host.memory)};
    return result;
  }

  Result describe_gpu(const Parameters& parameters) {
    const platform::BackendChoice choice = choose_gpus(parameters);
    platform::Device& device = choice.backend.device(as_integer(parameters, "device"));
    // Before the link is loaded, which takes memory and makes us one of its processes.
    const platform::GpuFacts& facts =
        untouched_.try_emplace(&device, platform::Monitor(device.facts()).facts()).first->second;
    Result result;
    platform::describe_device(choice, device, result);
    Json gpu = lookup(result.identity, "gpu");
    gpu["clocks"] = facts["clocks"];
    result.identity["gpu"] = std::move(gpu);
    for (const MetricSpec& spec : metrics(parameters))
      result.metrics[spec.name] = reading_of(facts, spec.name);
    const std::size_t cards = platform::take_census(&choice.backend).present;
    result.metrics["gpu_count"] = count_of_items(cards);
    report_memory(device.facts(), facts, result);
    if (facts["ecc_enabled"] == false) result.limitations.emplace_back("ECC is off");
    result.findings = platform::warnings_in(facts);
    environment::report_nvlinks(choice.backend, device.facts(), facts, result);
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
