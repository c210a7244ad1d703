#include "harness/suite/expand/exclusions.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace ikbench::suite {

ExclusionIndex::ExclusionIndex(const Expanded& expanded) : expanded_(expanded) {
  const std::vector<Exclusion>& exclusions = expanded.benchmark.exclusions;
  std::map<std::string, std::set<std::string_view>> keys;
  for (const Exclusion& exclusion : exclusions) {
    for (const Condition& condition : exclusion.conditions) {
      for (const auto& [key, place] : condition.keys) keys[condition.axis.name].insert(key);
    }
  }
  const auto variety = [&](const Condition& each) { return keys[each.axis.name].size(); };
  for (std::size_t row = 0; row < exclusions.size(); ++row) {
    const Condition& best = *std::ranges::max_element(exclusions[row].conditions, {}, variety);
    for (const auto& [key, place] : best.keys) rows_[best.axis.name][key].push_back(row);
  }
}

std::vector<std::size_t> ExclusionIndex::rows_for(const PlannedCase& planned) const {
  const auto is_met = [&](const Condition& condition) {
    const auto value = expanded_.coordinate(planned, condition.axis.name);
    return value && condition.keys.contains(matching_key(*value));
  };
  std::vector<std::size_t> rows;
  for (const auto& [axis, by_key] : rows_) {
    const auto value = expanded_.coordinate(planned, axis);
    const auto found = value ? by_key.find(matching_key(*value)) : by_key.end();
    if (found == by_key.end()) continue;
    for (const std::size_t row : found->second) {
      if (std::ranges::all_of(expanded_.benchmark.exclusions[row].conditions, is_met))
        rows.push_back(row);
    }
  }
  return rows;
}

}  // namespace ikbench::suite
