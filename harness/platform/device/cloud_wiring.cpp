#include "harness/platform/device/cloud_wiring.h"

#include <algorithm>

#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

/// Every size of these AWS families shows eight lanes in Spare Cores' survey
/// (SpareCores/sc-inspector-data).
constexpr std::string_view kEightLaneFamilies[] = {"g4dn", "g5", "g5g", "g6", "g6e", "gr6"};
constexpr int kLanes = 8;

}  // namespace

void apply_known_wiring(Hop& own) {
  if (!own.supported || own.supported->width < kLanes) return;
  if (own.current && own.current->width > kLanes) return;
  // The firmware gives the instance type, such as "g4dn.xlarge".
  const std::string type = read_line(system_path("/sys/class/dmi/id/product_name")).value_or("");
  const std::string family = type.substr(0, type.find('.'));
  if (family == type || std::ranges::count(kEightLaneFamilies, family) == 0) return;
  own.supported->width = kLanes;
  own.is_width_sure = true;
  own.wiring = family;
}

}  // namespace ikbench::platform
