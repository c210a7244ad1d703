#include "harness/suite/expand/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "harness/base/text.h"
#include "harness/gates/judge.h"

namespace ikbench::suite {
namespace {

bool is_undiscovered(const Expanded& expanded, const std::string& axis,
                     const std::optional<std::string>& value) {
  return value == kDiscover && expanded.discovered.contains(axis);
}

std::string list_values(const Expanded& expanded, const std::string& axis) {
  std::vector<std::string> values;
  std::set<std::string> seen;
  for (const PlannedCase& planned : expanded.cases) {
    const auto value = expanded.coordinate(planned, axis);
    if (value && seen.insert(*value).second) values.push_back(*value);
  }
  return values.empty() ? fmt::format("no case sets `{}`", axis) : suggest("", values);
}

/// Picks the cases that `where` asks for, and accounts for each value that picked none.
class Selector {
 public:
  Selector(Gate& gate, const Expanded& own) : gate_(gate), own_(own) {
    for (const Condition& condition : gate.conditions) {
      present_.emplace_back(condition.values.size());
      used_.emplace_back(condition.values.size());
    }
  }

  std::vector<std::size_t> select(Diagnostics& diagnostics) {
    std::vector<std::size_t> selected;
    for (const std::size_t index : candidates()) {
      if (meets(own_.cases[index])) selected.push_back(index);
    }
    bool machine_decides = false;
    for (std::size_t c = 0; c < gate_.conditions.size(); ++c) {
      const Condition& condition = gate_.conditions[c];
      if (own_.discovered.contains(condition.axis.name)) {
        machine_decides = true;
        note_absent(condition, used_[c]);
      } else {
        check_present(condition, present_[c], diagnostics);
      }
    }
    if (selected.empty() && !machine_decides) {
      if (gate_.conditions.empty()) {
        gate_.planned.absent.emplace_back("a case that `exclude` leaves in");
        return selected;
      }
      throw SuiteMistake(*gate_.where, "this gate selects no case: none has these values together",
                         "`ikbench list` shows the cases");
    }
    if (gate_.planned.any && !selected.empty()) gate_.planned.absent.clear();
    return selected;
  }

 private:
  /// The cases that meet the narrowest condition, in order. Notes which values any case has.
  std::vector<std::size_t> candidates() {
    std::shared_ptr<const CaseIndex> narrowest;
    const Condition* chosen = nullptr;
    std::size_t fewest = own_.cases.size();
    for (std::size_t c = 0; c < gate_.conditions.size(); ++c) {
      const Condition& condition = gate_.conditions[c];
      if (own_.discovered.contains(condition.axis.name)) continue;
      const auto index = own_.index_by({condition.axis.name});
      std::size_t count = 0;
      for (const auto& [key, v] : condition.keys) {
        const auto found = index->find(key);
        present_[c][v] = found != index->end();
        if (found != index->end()) count += found->second.size();
      }
      if (count < fewest)
        std::tie(narrowest, chosen, fewest) = std::tuple(index, &condition, count);
    }
    std::vector<std::size_t> places;
    if (chosen == nullptr) {
      places.resize(own_.cases.size());
      std::iota(places.begin(), places.end(), std::size_t{0});
      return places;
    }
    for (const auto& [key, v] : chosen->keys) {
      if (const auto found = narrowest->find(key); found != narrowest->end())
        places.insert(places.end(), found->second.begin(), found->second.end());
    }
    std::ranges::sort(places);
    return places;
  }

  bool meets(const PlannedCase& planned) {
    std::vector<std::pair<std::size_t, std::size_t>> hits;
    std::size_t met = 0;
    for (std::size_t c = 0; c < gate_.conditions.size(); ++c) {
      const Condition& condition = gate_.conditions[c];
      const auto value = own_.coordinate(planned, condition.axis.name);
      const bool discovered = own_.discovered.contains(condition.axis.name);
      if (is_undiscovered(own_, condition.axis.name, value)) {
        ++met;
        for (std::size_t v = 0; v < condition.values.size(); ++v) hits.emplace_back(c, v);
      } else if (value) {
        auto found = condition.keys.find(matching_key(*value));
        if (found == condition.keys.end() && discovered) found = condition.keys.find(kDiscover);
        if (found == condition.keys.end()) continue;
        ++met;
        hits.emplace_back(c, found->second);
      }
    }
    if (met < gate_.conditions.size()) return false;
    for (const auto& [c, v] : hits) used_[c][v] = true;
    return true;
  }

  void note_absent(const Condition& condition, const std::vector<bool>& used) {
    for (std::size_t v = 0; v < used.size(); ++v) {
      if (!used[v])
        gate_.planned.absent.push_back(condition.axis.name + ":" + condition.values[v].spelled);
    }
  }

  void check_present(const Condition& condition, const std::vector<bool>& present,
                     Diagnostics& diagnostics) const {
    if (own_.cases.empty()) return;
    const bool none = std::ranges::count(present, true) == 0;
    for (std::size_t v = 0; v < present.size(); ++v) {
      const bool is_error = none || !condition.axis.variable;
      if (present[v] || (!is_error && !diagnostics.has_room_for_warnings())) continue;
      const SuiteMistake mistake(
          *condition.values[v].node,
          fmt::format("{}no case of '{}' has {}: {}", none ? "this gate selects no case: " : "",
                      gate_.planned.benchmark, condition.axis.name,
                      shorten(condition.values[v].spelled, 40)),
          list_values(own_, condition.axis.name));
      if (is_error) throw SuiteMistake(mistake);
      diagnostics.warn(mistake);
    }
  }

  Gate& gate_;
  const Expanded& own_;
  /// For each value of each condition: whether any case has it, and whether a selected one does.
  std::vector<std::vector<bool>> present_;
  std::vector<std::vector<bool>> used_;
};

/// Finds, for a gated case, the one case of another benchmark that agrees on the shared axes.
class Partners {
 public:
  Partners(const Gate& gate, const Expanded& own, const Expanded& other)
      : gate_(gate), own_(own), other_(other) {
    std::ranges::set_intersection(own.axis_names(), other.axis_names(),
                                  std::back_inserter(shared_));
    by_key_ = other.index_by(shared_);
  }

  std::optional<std::size_t> of(const PlannedCase& planned) const {
    const std::string& name = other_.benchmark.planned.name;
    const auto found = by_key_->find(own_.key_of(planned, shared_));
    if (found == by_key_->end()) {
      const auto machine_decides = [&](const std::string& axis) {
        return own_.discovered.contains(axis) || other_.discovered.contains(axis);
      };
      if (shared_.empty() || std::ranges::any_of(shared_, machine_decides)) return std::nullopt;
      throw SuiteMistake(*gate_.check,
                         fmt::format("no case of '{}' agrees with {} on {}", name, planned.id,
                                     join(shared_, ", ")),
                         "give both the same values, or narrow this gate with `where`", name);
    }
    const std::vector<std::size_t>& indices = found->second;
    if (indices.size() > 1) {
      throw SuiteMistake(
          *gate_.check,
          fmt::format("'{}' could mean {} here, such as {} and {}", name,
                      count_of(indices.size(), "case"), other_.cases[indices[0]].id,
                      other_.cases[indices[1]].id),
          fmt::format("give '{}' those axes too, or refer to a benchmark with one case",
                      gate_.planned.benchmark),
          name);
    }
    return indices.front();
  }

 private:
  const Gate& gate_;
  const Expanded& own_;
  const Expanded& other_;
  std::vector<std::string> shared_;
  std::shared_ptr<const CaseIndex> by_key_;
};

/// Equal for cases that differ only along `axis`.
std::string key_without(const PlannedCase& planned, const std::string& axis) {
  std::string key;
  for (const auto& [name, value] : planned.axes) {
    if (name != axis) key.append(name).append(":").append(value).append(1, '\0');
  }
  return key;
}

/// Binds each later variant that `where` asks for to the first.
void bind_variants(Gate& gate, const Expanded& own, Diagnostics& diagnostics) {
  const std::vector<std::string>& names = own.benchmark.planned.variants;
  Selector(gate, own).select(diagnostics);  // For what it has to say of `where`.
  std::set<std::string> wanted(names.begin() + 1, names.end());
  Gate without_variant = gate;
  std::erase_if(without_variant.conditions, [&](const Condition& condition) {
    if (condition.axis.name != kVariantAxis) return false;
    std::erase_if(wanted, [&](const std::string& name) {
      return !condition.keys.contains(matching_key(name));
    });
    return true;
  });
  const std::vector<std::size_t> selected = Selector(without_variant, own).select(diagnostics);
  std::size_t end = 0;
  for (std::size_t first : selected) {
    if (first < end) continue;
    while (first > end && are_variants(own.cases[first - 1], own.cases[first])) --first;
    const bool has_baseline = variant_of(own.cases[first]) == names.front();
    std::set<std::string> missing = wanted;
    for (end = first; end < own.cases.size() && are_variants(own.cases[first], own.cases[end]);
         ++end) {
      if (missing.erase(variant_of(own.cases[end])) == 0 ||
          !std::ranges::binary_search(selected, end))
        continue;
      gate.planned.groups.push_back({{end, has_baseline ? std::optional(first) : std::nullopt}});
    }
    if (!has_baseline || !std::ranges::binary_search(selected, first)) continue;
    if (own.cases[first].status != Status::Ok && !missing.empty()) {
      gate.planned.groups.push_back({{first, first}});  // Its discovery failed, which it will say.
      continue;
    }
    std::vector<Coordinate> axes = own.cases[first].axes;
    for (const std::string& name : missing) {
      axes.back().second = name;
      gate.planned.lost.push_back(case_id(gate.planned.benchmark, axes));
    }
  }
  if (gate.planned.groups.empty() && gate.planned.lost.empty() && gate.planned.absent.empty()) {
    throw SuiteMistake(*gate.where,
                       fmt::format("this gate selects only the baseline, '{}'", names.front()),
                       "select the variants to compare with it");
  }
}

}  // namespace

void bind(Gate& gate, const Catalogue& catalogue, Diagnostics& diagnostics) {
  PlannedGate& planned = gate.planned;
  planned.groups.clear();
  planned.absent.clear();
  const Expanded& own = catalogue.benchmarks[gate.sources.front()];
  planned.lost.clear();
  planned.where.clear();
  if (planned.regression && gate.sources.size() > 1) return bind_variants(gate, own, diagnostics);
  for (const Condition& condition : gate.conditions) {
    for (const AxisValue& value : condition.values) {
      if (planned.regression) planned.where.emplace_back(condition.axis.name, value.spelled);
    }
  }
  std::vector<Partners> partners;
  for (std::size_t i = 1; i < gate.sources.size(); ++i) {
    partners.emplace_back(gate, own, catalogue.benchmarks[gate.sources[i]]);
  }
  std::unordered_map<std::string, std::size_t> group_by_key;
  for (const std::size_t index : Selector(gate, own).select(diagnostics)) {
    Binding binding{index};
    for (const Partners& each : partners) binding.push_back(each.of(own.cases[index]));
    std::size_t group = planned.groups.size();
    if (planned.any) {
      group =
          group_by_key.emplace(key_without(own.cases[index], *planned.any), group).first->second;
    }
    if (group == planned.groups.size()) planned.groups.emplace_back();
    planned.groups[group].push_back(std::move(binding));
  }
}

void narrow(Gate& gate, const Expanded& own) {
  PlannedGate& planned = gate.planned;
  const auto drop = [&](const auto& is_unwanted) {
    for (std::vector<Binding>& group : planned.groups)
      std::erase_if(
          group, [&](const Binding& binding) { return is_unwanted(own.cases[*binding.front()]); });
    return std::erase_if(planned.groups, [](const auto& group) { return group.empty(); });
  };
  const bool names_variant = find_in(gate.conditions, kVariantAxis, [](const Condition& each) {
                               return each.axis.name;
                             }) != nullptr;
  if (own.benchmark.is_against && !planned.regression && !names_variant)
    drop([](const PlannedCase& each) { return variant_of(each) == kBaseVariant; });

  if (!gate.condition || !gate.condition->planned.check.operands().empty()) return;
  const Check check = std::exchange(gate.condition, {})->planned.check;
  const auto is_false_for = [&](const PlannedCase& each) {
    return gates::judge(gates::with_axes(check, each.axes), {}, false).verdict == Verdict::Fail;
  };
  planned.deselected += drop(is_false_for);
  if (is_false_for({}))
    planned.deselected +=
        std::exchange(planned.absent, {}).size() + std::exchange(planned.lost, {}).size();
}

}  // namespace ikbench::suite
