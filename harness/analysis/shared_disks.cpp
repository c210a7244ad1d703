#include "harness/analysis/shared_disks.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench::analysis {
namespace {

std::vector<std::string> disks_of(const Json& volume) {
  std::vector<std::string> names;
  for (const Json& disk : as_list(volume, "disks")) names.push_back(as_text(disk, "name"));
  if (names.empty()) {
    names.push_back(fmt::format("{} number {}", as_text(volume, "file_system"),
                                canonical_json(lookup(volume, "device_number"))));
  }
  return names;
}

}  // namespace

void note_shared_disks(JudgedRun& run) {
  // By workload and disk.
  std::map<std::pair<std::string, std::string>, std::set<std::string>> paths;
  for (const CaseReport& report : run.cases) {
    const Json& volume = lookup(report.effective, "volume");
    if (!lookup(volume, "disks").is_array()) continue;
    for (const std::string& disk : disks_of(volume))
      paths[{report.workload, disk}].insert(as_text(volume, "path"));
  }
  std::map<std::set<std::string>, std::set<std::string>> shared;
  for (const auto& [key, sharers] : paths) {
    if (sharers.size() > 1) shared[sharers].insert(key.second);
  }
  for (const auto& [sharers, disks] : shared) {
    run.limitations.push_back(fmt::format(
        "these paths share a device ({}), so their figures are not of different disks: {}",
        join({disks.begin(), disks.end()}, ", "),
        shorten(join({sharers.begin(), sharers.end()}, ", "), 1000)));
  }
}

}  // namespace ikbench::analysis
