#include "harness/analysis/hidden_groups.h"

#include <algorithm>

#include "harness/evidence/value_digest.h"

namespace ikbench::analysis {

std::size_t HiddenGroups::place(std::uint64_t fingerprint, const PlannedCase& planned) {
  const Json& recorded = lookup(planned.settings.shown, evidence::kValueDigests);
  if (!recorded.is_object()) return 0;
  Digests own;
  for (const auto& [name, entry] : as_map(recorded)) {
    own[{name, optional_text(entry, "key_id").value_or("")}] =
        optional_text(entry, "digest").value_or("");
  }
  const auto agrees = [&](const Digests& group) {
    return std::ranges::all_of(own, [&](const auto& each) {
      const auto known = group.find(each.first);
      return known == group.end() || known->second == each.second;
    });
  };
  std::vector<Digests>& groups = groups_[fingerprint];
  const auto index =
      static_cast<std::size_t>(std::ranges::find_if(groups, agrees) - groups.begin());
  if (index == groups.size()) groups.emplace_back();
  groups[index].merge(own);
  return index;
}

}  // namespace ikbench::analysis
