#pragma once

// What the doctor asks of the machine. Each probe runs in a worker of its own, is offline and
// changes nothing. It gives plain data, or throws.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/types/registry.h"

namespace ikbench::doctor {

/// `request` has the probe's `name`, and perhaps an `argument`.
Json answer_probe(const Json& request, const Registry& registry);

using Variables = std::map<std::string, std::string>;
/// Those that a process started with, or ours.
Variables variables_of(std::optional<int> pid);
/// The entries of a variable such as PATH.
std::vector<std::string> folders_in(const Variables& variables, const std::string& name);

Json probe_platform();
/// The `gpus` on the bus, the device `nodes`, and the kernel `module`'s version.
Json probe_bus();
/// These give NVIDIA's `driver` and `gpus`; the first also `cuda`, and the `routes` between them.
Json probe_nvml();
Json probe_nvidia_smi();
/// The names of its GPU agents.
Json probe_rocminfo();
Json probe_backend(const std::string& key);
/// The compiler and the profilers.
Json probe_tools();
/// The GPU `libraries`, the Python `packages` and the `variables` of a process, or of this one.
/// Its whole `environment` is only for redacting those.
Json probe_software(std::optional<int> pid);

}  // namespace ikbench::doctor
