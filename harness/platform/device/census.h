#pragma once

// Which of a machine's GPUs this process is meant to have, and which of those it lacks.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/gpu_facts.h"
#include "harness/platform/device/pci_gpus.h"

namespace ikbench::platform {

struct Census {
  /// The cards that can be used. A card's partitions count once.
  std::size_t present = 0;
  /// The addresses of those that should be usable, and are not.
  std::vector<std::string> missing;
  /// The addresses of those among `present` that only NVML reaches, since CUDA shows a MIG
  /// instance.
  std::vector<std::string> behind_mig;
  /// Each other GPU on the bus, with why it is not expected.
  std::vector<std::string> excused;
};

/// `backend` is null if none shows a GPU.
Census take_census(const Backend* backend);

/// The variable that explains why a runtime shows no more than `shown` of the vendor's devices.
std::optional<std::string> hiding_variable(const std::string& vendor, std::size_t shown);

/// Why the system keeps a GPU that no runtime shows from this process, if it does.
/// `shown` of its vendor's cards are shown.
std::optional<std::string> why_withheld(const PciGpu& gpu, std::size_t shown);

/// Why, for each GPU that has left the bus or needs a reset. Missing if nothing can tell.
Known<std::vector<std::string>> lost_gpus();

}  // namespace ikbench::platform
