#include "harness/platform/device/selection.h"

#include <fmt/format.h>

#include "harness/base/text.h"

namespace ikbench::platform {

std::vector<std::string> device_numbers(const Backend& backend) {
  return list_of(backend.working_devices(),
                 [](const Device* each) { return std::to_string(each->facts().index); });
}

Readiness readiness_of(Backends& backends) {
  try {
    const Backend& backend = backends.choose(kAutomaticBackend).backend;
    if (backend.device(0).facts().attachment == Attachment::Cpu)
      return {true, "only on the CPU, through OpenCL"};
    return {true, fmt::format("on {} through {}", count_of(backend.cards().size(), "GPU"),
                              backend.title)};
  } catch (const Skip& absence) {
    return {false, absence.what(),
            "install the GPU's driver; without a GPU, PoCL (Debian: pocl-opencl-icd) can stand in"};
  } catch (const std::runtime_error& error) {
    return {false, error.what(), "mend the driver, or name a `backend` that works"};
  }
}

void describe_device(const BackendChoice& choice, const Device& device, Result& result) {
  const Backend& backend = choice.backend;
  const DeviceFacts& facts = device.facts();
  const bool is_cpu = facts.attachment == Attachment::Cpu;
  result.subject =
      fmt::format("{} ({}{}{})", facts.name, backend.title, is_cpu ? " on the CPU" : "",
                  choice.automatic ? ", chosen by auto" : "");

  result.effective["backend"] = backend.key;
  result.effective["backend_version"] = backend.version;
  result.effective["library"] = backend.library;
  result.effective["driver"] = facts.driver_version;
  result.effective["device"] = facts.index;
  result.effective["device_name"] = facts.name;
  result.effective["pci_address"] = facts.pci_address;
  if (choice.automatic) result.effective["passed_over"] = choice.passed_over;

  if (is_cpu) {
    if (choice.automatic) {
      result.limitations.push_back(
          fmt::format("no GPU was found ({})", join(choice.passed_over, "; ")));
    }
    return;
  }
  Json gpu;
  gpu["name"] = facts.name;
  gpu["count"] = backend.devices.size();
  gpu["driver"] = facts.driver_version;
  gpu["cuda"] = backend.key == "cuda" ? backend.version : std::nullopt;
  result.identity["gpu"] = std::move(gpu);
}

}  // namespace ikbench::platform
