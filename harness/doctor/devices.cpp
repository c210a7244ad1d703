#include "harness/doctor/devices.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "harness/platform/device/census.h"
#include "harness/platform/device/gpu_facts.h"

namespace ikbench::doctor {
namespace {

using platform::GpuFacts;

struct Gpu {
  GpuFacts facts;
  /// Its number under each back end that shows it.
  Json numbers = Json::object();
  /// NVIDIA's driver lets this process see it.
  bool is_managed = false;

  std::string vendor() const { return optional_text(facts["vendor"]).value_or(""); }
};

std::string vendor_by_name(const std::string& name) {
  for (const char* vendor : {"NVIDIA", "AMD", "Intel"}) {
    if (name.find(vendor) != name.npos) return vendor;
  }
  return name.starts_with("gfx") ? "AMD" : "";
}

class Census {
 public:
  explicit Census(const Answers& answers) {
    for (const Json& each : items_of(lookup(answers.at("bus").facts, "gpus")))
      gpus.push_back({GpuFacts::from_json(each)});
    for (const Json& each : items_of(lookup(nvidia_facts(answers), "gpus"))) {
      Gpu& gpu = find(lookup(each, "pci_address"), "NVIDIA", "");
      gpu.facts.add(GpuFacts::from_json(each));
      gpu.is_managed = true;
    }
    if (const auto agents = answers.find("rocminfo"); agents != answers.end()) {
      for (const Json& name : items_of(agents->second.facts))
        add({}, "AMD").facts.set("name", name);
    }
    for (const auto& [backend, vendor] :
         {std::pair("cuda", "NVIDIA"), {"hip", "AMD"}, {"opencl", ""}, {"level_zero", "Intel"}}) {
      for (const Json& device :
           items_of(lookup(answers.at(fmt::format("backend {}", backend)).facts, "devices"))) {
        if (as_bool(device, "is_cpu")) continue;
        Gpu& gpu =
            find(lookup(device, "pci_address"),
                 *vendor != '\0' ? vendor : vendor_by_name(as_text(device, "name")), backend);
        if (lookup(gpu.numbers, backend).is_null()) gpu.numbers[backend] = lookup(device, "index");
        if (as_bool(device, "shares_memory")) gpu.facts.set("shares_memory", Json(true));
        if (gpu.facts["memory"].is_null() && as_bool(device, "shares_memory"))
          gpu.facts.set("memory", lookup(device, "memory"));
        if (gpu.facts["name"].is_null()) gpu.facts.set("name", lookup(device, "name"));
      }
    }
  }

  std::vector<Gpu> gpus;

 private:
  Gpu& add(const Json& address, const std::string& vendor) {
    Gpu& gpu = gpus.emplace_back();
    gpu.facts.set("pci_address", address);
    gpu.facts.set("vendor", vendor.empty() ? Json() : vendor);
    return gpu;
  }

  /// Where either side has no address, the vendor's devices are taken in turn.
  Gpu& find(const Json& address, const std::string& vendor, const char* backend) {
    for (Gpu& gpu : gpus) {
      if (!address.is_null() && gpu.facts["pci_address"] == address) return gpu;
    }
    for (Gpu& gpu : gpus) {
      if ((address.is_null() || gpu.facts["pci_address"].is_null()) && gpu.vendor() == vendor &&
          lookup(gpu.numbers, backend).is_null()) {
        return gpu;
      }
    }
    return add(address, vendor);
  }
};

struct State {
  const char* name;
  std::string reason;
  std::string fix;
};

std::string fix_for(const Gpu& gpu, const std::string& cause, const Answers& answers) {
  const auto says = [&](const char* words) { return cause.find(words) != cause.npos; };
  for (const Json& node : items_of(lookup(answers.at("bus").facts, "nodes"))) {
    if (!as_bool(node, "allowed"))
      return fmt::format("get access to {}, usually by joining the group `render` or `video`",
                         as_text(node, "path"));
  }
  if (says("MISMATCH") || says("(803)"))
    return "the kernel's module and the library differ: reboot, or install one whole driver";
  if (says("NOT_READY") || says("(802)"))
    return "start nvidia-fabricmanager, of the driver's own version";
  if (says("stub")) return "take the toolkit's stubs off LD_LIBRARY_PATH";
  if (lookup(answers.at("platform").facts, "container") == true &&
      (says("not installed") || says("shows no"))) {
    return gpu.vendor() == "NVIDIA"
               ? "start the container with its GPUs, as with --gpus all"
               : "give the container the vendor's runtime, /dev/dri and any /dev/kfd";
  }
  if (gpu.vendor() == "Intel") return "install Intel's OpenCL driver (Debian: intel-opencl-icd)";
  if (!says("not installed")) return "look for the driver's messages in `dmesg`";
  return gpu.vendor() == "AMD" ? "install ROCm's HIP runtime" : "install NVIDIA's driver";
}

/// Why a driver that works does not show this GPU, if that is on purpose.
std::optional<std::string> excuse_for(const Gpu& gpu, const std::vector<Gpu>& all,
                                      const Json& backend, const Answers& answers) {
  const auto shown = std::ranges::count_if(all, [&](const Gpu& other) {
    return other.vendor() == gpu.vendor() && !as_map(other.numbers).empty();
  });
  if (gpu.vendor() == "NVIDIA" && shown == 0 && answers.at("nvml").failed) return std::nullopt;
  const auto devices =
      std::max(static_cast<std::size_t>(shown), items_of(lookup(backend, "devices")).size());
  if (const auto variable = platform::hiding_variable(gpu.vendor(), devices))
    return *variable + " is set";
  const std::string address = optional_text(gpu.facts["pci_address"]).value_or("");
  if (const Json& reason = lookup(backend, "withheld", address); reason.is_string())
    return as_text(reason);
  if (shown == 0) return std::nullopt;
  // Once it shows a MIG instance, CUDA shows no whole GPU, and may show no other instance.
  const auto is_divided = [](const Gpu& each) { return each.facts["mig"] == true; };
  if (gpu.is_managed && std::ranges::any_of(all, is_divided))
    return is_divided(gpu) ? "it is divided by MIG" : "CUDA shows a MIG instance instead";
  const bool shares = lookup(answers.at("platform").facts, "container") == true ||
                      std::getenv("SLURM_JOB_ID") != nullptr;
  if (shares && !gpu.is_managed && items_of(lookup(nvidia_facts(answers), "lost")).empty())
    return "this container or job was not given it";
  return std::nullopt;
}

State state_of(const Gpu& gpu, const std::vector<Gpu>& all, const Answers& answers) {
  if (gpu.facts["compute_mode"] == "prohibited")
    return {"unusable", "its compute mode is prohibited", "run `nvidia-smi -c DEFAULT`"};
  if (gpu.facts["off_the_bus"] == true)
    return {"unusable", "it has fallen off the bus", "look for the driver's messages in `dmesg`"};
  const std::string vendor = gpu.vendor();
  const char* key = vendor == "NVIDIA" ? "cuda" : vendor == "AMD" ? "hip" : "opencl";
  const Answer& backend = answers.at(fmt::format("backend {}", key));
  // `backend: auto` stops at a broken driver, though OpenCL might show the device.
  if (!as_map(gpu.numbers).empty() && !backend.failed) return {"usable"};
  const Json& driver = gpu.facts["kernel_driver"];
  if (driver == "vfio-pci") return {"withheld", "it is kept for a virtual machine (vfio-pci)"};

  std::string cause = fmt::format(
      "{}: {}", key, backend.facts.is_null() ? backend.reason : "it does not show this device");
  if (!gpu.facts["pci_id"].is_null() && (driver.is_null() || driver == "nouveau")) {
    cause += driver.is_null() ? "; no kernel driver is bound to it" : "; nouveau drives it";
  } else if (!backend.failed && cause.find("not installed") == cause.npos &&
             cause.find("stub") == cause.npos) {
    if (const auto excuse = excuse_for(gpu, all, backend.facts, answers))
      return {"withheld", *excuse};
  }
  // Most desktop processors have one, and nobody means to compute on it.
  if (gpu.facts["integrated"] == true)
    return {"withheld", "it is the processor's own graphics, and no runtime shows it",
            fix_for(gpu, cause, answers)};
  return {"unusable", cause, fix_for(gpu, cause, answers)};
}

}  // namespace

const Json& nvidia_facts(const Answers& answers) {
  const auto tool = answers.find("nvidia-smi");
  return (tool != answers.end() ? tool->second : answers.at("nvml")).facts;
}

Json describe_devices(const Answers& answers) {
  const Census census(answers);
  Json::array_t devices;
  for (const Gpu& gpu : census.gpus) {
    const State state = state_of(gpu, census.gpus, answers);
    Json& device =
        devices.emplace_back(Json{{"vendor", nullptr},
                                  {"name", nullptr},
                                  {"pci_address", nullptr},
                                  {"state", state.name},
                                  {"reason", state.reason.empty() ? Json() : state.reason},
                                  {"fix", state.fix.empty() ? Json() : state.fix},
                                  {"numbers", gpu.numbers}});
    const Json facts = gpu.facts.to_json();
    for (const auto& [name, value] : as_map(facts)) device[name] = value;
    if (lookup(device, "name").is_null())
      device["name"] = gpu.vendor() + " " + optional_text(gpu.facts["pci_id"]).value_or("GPU");
  }
  return devices;
}

}  // namespace ikbench::doctor
