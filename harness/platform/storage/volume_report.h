#pragma once

// What the workloads that measure disks say of them.

#include <ikbench/interface.h>

#include <string>
#include <vector>

#include "harness/platform/storage/volume.h"

namespace ikbench::platform {

namespace param {
inline const Parameter<std::vector<std::string>> require{
    {.name = "require",
     .type = ParameterType::TextList,
     .help = "Checks on `path`, which count as gates. `local`: it is on a disk of this "
             "machine. `mountpoint`: a file system is mounted at that very folder.",
     .role = Role::Incidental}};
}  // namespace param

namespace metric {
inline const MetricSpec link_limit{
    .name = "link_limit",
    .unit = unit::kBandwidth,
    .help =
        "What the PCIe links of the NVMe drives can carry in one direction. Missing for "
        "other disks, and in a virtual machine."};
}  // namespace metric

std::vector<Problem> validate_requirements(const Parameters& parameters);
/// Whether `require` has `mountpoint`, and `path` is a folder that is not one.
bool lacks_required_mount(const Parameters& parameters, const std::string& path);
/// Adds a check for each word of `require`.
void check_requirements(const Parameters& parameters, const Volume& volume, Result& result);

/// Names the volume, says what its figures cannot show, and gives `link_limit`. That is also the
/// ceiling of `bandwidth` in each of the `directions` used.
void describe_volume(const Volume& volume, int directions, Result& result);

}  // namespace ikbench::platform
