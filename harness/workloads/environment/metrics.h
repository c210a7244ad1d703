#pragma once

#include <ikbench/declaration.h>

namespace ikbench::environment::metric {

inline constexpr const char* kHostOnly = "Of the host: ";
inline constexpr const char* kDeviceOnly = "Of a device: ";

inline MetricSpec fact(const char* name, const char* unit, std::string help,
                       bool headline = false) {
  return {.name = name, .unit = unit, .help = std::move(help), .headline = headline};
}

inline MetricSpec of_host(const char* name, const std::string& help) {
  return fact(name, unit::kCount, kHostOnly + help);
}

inline MetricSpec of_device(const char* name, const std::string& help) {
  return fact(name, unit::kCount, kDeviceOnly + help);
}

inline const MetricSpec gpu_count =
    fact("gpu_count", unit::kCount,
         "The GPUs that the back end shows. A card's partitions count once, and integrated "
         "graphics beside a card not at all. Zero is a measurement.",
         true);
inline const MetricSpec memory =
    fact("memory", unit::kBytes, "All the memory of the host, or of the device.", true);
inline const MetricSpec memory_free =
    fact("memory_free", unit::kBytes, "What of it can be used now, within any cgroup's limit.");
inline const MetricSpec cpu_count = of_host("cpu_count", "the CPUs that this process may use.");
inline const MetricSpec numa_nodes = of_host("numa_nodes", "its NUMA nodes.");
inline const MetricSpec pci_gpu_count =
    of_host("pci_gpu_count", "the GPUs on its PCI bus, usable or not.");
inline const MetricSpec expected_gpu_count = of_host(
    "expected_gpu_count", "the cards of the back end's vendor that this process is meant to have.");
inline const MetricSpec lost_gpus =
    of_host("lost_gpus", "the GPUs that have left the bus or need a reset.");
inline const MetricSpec sick_hidden_gpus = of_host(
    "sick_hidden_gpus", "the cards that MIG hides from CUDA, and in which NVML shows a fault.");
inline const MetricSpec link_gen =
    of_device("link_gen", "the PCIe generation of its narrowest link, under load.");
inline const MetricSpec link_width = of_device("link_width", "that link's lanes.");
inline const MetricSpec max_link_gen =
    of_device("max_link_gen", "the generation that its narrowest link supports.");
inline const MetricSpec max_link_width = of_device("max_link_width", "the lanes that it supports.");
inline const MetricSpec ecc_enabled =
    of_device("ecc_enabled", "1 if its memory has ECC switched on; else 0.");
inline const MetricSpec ecc_corrected =
    of_device("ecc_corrected", "corrected ECC errors since the driver loaded.");
inline const MetricSpec ecc_uncorrected = of_device("ecc_uncorrected", "uncorrected ones.");
inline const MetricSpec remapped_rows = of_device(
    "remapped_rows", "memory rows replaced by spares; on AMD and before Ampere, pages retired.");
inline const MetricSpec remap_pending =
    of_device("remap_pending", "1 if one waits for a reset; else 0.");
inline const MetricSpec remap_failed =
    of_device("remap_failed", "1 if one could not be replaced, or no spare is left; else 0.");
inline const MetricSpec replays = of_device("replays", "PCIe replays since the driver loaded.");
inline const MetricSpec nvlinks_up = of_device("nvlinks_up", "its NVLinks that are up.");
inline const MetricSpec nvlinks_down = of_device("nvlinks_down", "those that are down.");
inline const MetricSpec unused_nvlinks =
    of_device("unused_nvlinks",
              "how many may be down, going by other cards of its model and by how bridges "
              "are fitted.");
inline const MetricSpec fabric_failures =
    of_device("fabric_failures",
              "failed NVLink recoveries, or uncorrected errors of Infinity Fabric, since "
              "the driver loaded.");
inline const MetricSpec throttled =
    of_device("throttled", "1 if heat or a power brake is slowing it now; else 0.");
inline const MetricSpec processes =
    of_device("processes", "the other processes that compute on it.");
inline const MetricSpec temperature = of_device("temperature", "in degrees Celsius.");
inline const MetricSpec power_limit = of_device("power_limit", "in watts.");

}  // namespace ikbench::environment::metric
