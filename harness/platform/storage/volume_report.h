#pragma once

// What the workloads that measure disks say of them.

#include <string>
#include <vector>

#include "harness/platform/storage/volume.h"
#include "harness/types/workload.h"

namespace ikbench::platform {

ParameterSpec require_parameter();
std::vector<Problem> validate_requirements(const Parameters& parameters);
/// Whether `require` has `mountpoint`, and `path` is a folder that is not one.
bool lacks_required_mount(const Parameters& parameters);
/// Adds a check for each word of `require`.
void check_requirements(const Parameters& parameters, const Volume& volume, Result& result);

MetricSpec disk_link_metric();
/// Names the volume, says what its figures cannot show, and gives `link_limit`. That is also the
/// ceiling of `bandwidth` in each of the `directions` used.
void describe_volume(const Volume& volume, int directions, Result& result);

}  // namespace ikbench::platform
