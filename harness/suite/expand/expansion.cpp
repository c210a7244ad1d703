#include "harness/suite/expand/expansion.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/suite/expand/exclusions.h"
#include "harness/suite/read/sampling.h"
#include "harness/suite/read/service.h"
#include "harness/suite/read/variants.h"
#include "harness/suite/yaml/limits.h"
#include "harness/types/service.h"

namespace ikbench::suite {
namespace {

using Row = std::vector<const AxisValue*>;

bool is_all(const ParameterSpec& spec, const Json& parameters) {
  return spec.discovered_from && lookup(parameters, spec.name) == Json(kDiscover);
}

void require_room(const Node& node, double cases, std::size_t room) {
  if (cases <= static_cast<double>(room)) return;
  throw SuiteMistake(node,
                     fmt::format("this grid has {}, which takes the run past its limit of {}",
                                 cases < 1e18 ? count_of(static_cast<std::size_t>(cases), "case")
                                              : fmt::format("{:.3g} cases", cases),
                                 count_of(kMostCases, "case")),
                     "shorten an axis, or split the suite");
}

std::size_t bytes_of(const Json& value) {
  std::size_t bytes = kBytesOfAValue + (value.is_string() ? as_text(value).size() : 0);
  if (value.is_array()) {
    for (const Json& item : as_list(value)) bytes += bytes_of(item);
  } else
    for (const auto& [key, member] : members_of(value)) bytes += key.size() + bytes_of(member);
  return bytes;
}

class Expander {
 public:
  Expander(Benchmark benchmark, Diagnostics& diagnostics)
      : expanded_{std::move(benchmark)},
        benchmark_(expanded_.benchmark),
        diagnostics_(diagnostics),
        has_service_(benchmark_.has_service()),
        exclusions_(expanded_),
        matched_(benchmark_.exclusions.size()) {}

  Expanded expand(std::size_t room) {
    // `extra` alone lists the cases; it does not add to one case without axes.
    double grid = benchmark_.matrix.empty() && !benchmark_.extra.empty() ? 0 : 1;
    for (const auto& values : benchmark_.matrix) grid *= static_cast<double>(values.size());
    require_room(benchmark_.axes.empty() ? *benchmark_.name : *benchmark_.axes.front().key,
                 (grid + static_cast<double>(benchmark_.extra.size())) *
                     static_cast<double>(std::max<std::size_t>(benchmark_.variants.size(), 1)),
                 room);

    const auto rows = static_cast<std::size_t>(grid);
    expanded_.cases.reserve(rows + benchmark_.extra.size());
    Row row(benchmark_.matrix.size());
    for (std::size_t index = 0; index < rows && failures_ < kMostFailures; ++index) {
      std::size_t rest = index;
      for (std::size_t axis = row.size(); axis-- > 0; rest /= benchmark_.matrix[axis].size()) {
        row[axis] = &benchmark_.matrix[axis][rest % benchmark_.matrix[axis].size()];
      }
      add(row, true);
    }
    if (!benchmark_.extra.empty()) add_extra();
    if (failures_ == 0) check_exclusions();
    if (has_service_) group_by_service(expanded_.cases, !benchmark_.variants.empty());
    return std::move(expanded_);
  }

 private:
  /// The cases of a grid mostly repeat one mistake, and other benchmarks are still to be heard.
  static constexpr std::size_t kMostFailures = 100;

  void add_extra() {
    std::unordered_set<std::string> ids;
    for (const PlannedCase& planned : expanded_.cases) ids.insert(planned.id);
    for (const std::vector<AxisValue>& values : benchmark_.extra) {
      Row row;
      for (const AxisValue& value : values) row.push_back(&value);
      if (add(row, false) && !ids.insert(expanded_.cases.back().id).second) {
        diagnostics_.error({*values.front().node,
                            fmt::format("there is already a case {}", expanded_.cases.back().id),
                            "remove this row"});
      }
    }
  }

  /// Adds the row's case, or one for each variant. Says whether it did.
  bool add(Row row, bool may_be_excluded) {
    if (benchmark_.variants.empty()) return add(row, {}, may_be_excluded);
    row.emplace_back();
    return std::ranges::all_of(benchmark_.variants, [&](const Variant& variant) {
      row.back() = &variant.value;
      return add(row, variant, may_be_excluded);
    });
  }

  bool add(const Row& row, const Variant& variant, bool may_be_excluded) {
    PlannedCase planned;
    for (const AxisValue* value : row) {
      planned.axes.emplace_back(value->axis.name, value->spelled);
      if (value->axis.parameter != nullptr) set(planned, value->axis.name, value->setting);
    }
    if (may_be_excluded && is_excluded(planned)) return false;
    planned.id = case_id(benchmark_.planned.name, planned.axes);
    const bool sound = diagnostics_.attempt([&] {
      if (planned.id.size() > kLongestId) {
        throw SuiteMistake(*benchmark_.name,
                           fmt::format("a case's id is past the limit of {} bytes", kLongestId),
                           "put a short name on the axis, and the long value in a file");
      }
      Scope scope = scope_of(row);
      for (const auto& [name, written] : variant.with) {
        const ParameterSpec& spec = *benchmark_.workload->declaration().parameter(name);
        set(planned, name, convert(spec, *resolve_parameter(spec, written, scope)));
      }
      for (const ParameterSpec* spec : benchmark_.varying) {
        if (find_member(planned.settings.actual, spec->name) != nullptr) continue;
        const NodePtr node = resolve_parameter(*spec, benchmark_.with.at(spec->name), scope);
        set(planned, spec->name, convert(*spec, *node));
      }
      planned.sampling = benchmark_.shared_sampling ? *benchmark_.shared_sampling
                                                    : read_sampling(benchmark_.sampling, scope);
      if (has_service_) {
        NamedNodes keys = variant.service;
        keys.insert(benchmark_.service.begin(), benchmark_.service.end());
        set(planned, kService, read_service(keys, *benchmark_.name, scope));
      }
      validate(planned, row, variant.with, scope);
    });
    if (sound) expanded_.cases.push_back(std::move(planned));
    if (!sound) ++failures_;
    return sound;
  }

  static void set(PlannedCase& planned, const std::string& name, const Setting& setting) {
    planned.settings.actual[name] = setting.actual;
    planned.settings.shown[name] = setting.shown;
  }

  Scope scope_of(const Row& row) const {
    NamedNodes axes;
    if (!benchmark_.varying.empty() || !benchmark_.shared_sampling ||
        !benchmark_.variants.empty() || has_service_) {
      for (const AxisValue* value : row) axes[value->axis.name] = value->node;
    }
    return benchmark_.scope.with_names(std::move(axes));
  }

  bool is_excluded(const PlannedCase& planned) {
    const std::vector<std::size_t> rows = exclusions_.rows_for(planned);
    for (const std::size_t row : rows) matched_[row] = true;
    return !rows.empty();
  }

  void validate(const PlannedCase& planned, const Row& row, const NamedNodes& overrides,
                Scope& scope) {
    const Declaration& declaration = benchmark_.workload->declaration();
    const Parameters parameters = expanded_.parameters_of(planned);
    scope.charge(planned.id.size() + bytes_of(parameters.json()), *benchmark_.name);
    for (const ParameterSpec& spec : declaration.parameters) {
      if (is_all(spec, parameters.json())) expanded_.discovered.insert(spec.name);
      if (spec.required && !parameters.has(spec)) {
        throw SuiteMistake(*benchmark_.name,
                           fmt::format("{} needs the parameter '{}'", declaration.name, spec.name),
                           fmt::format("add `with: {{{}: …}}`", spec.name));
      }
    }
    if (planned.sampling.together) {
      const auto obstacle = has_service_ ? "the work is its service's"
                                         : benchmark_.workload->why_not_together(parameters);
      if (obstacle)
        throw SuiteMistake(*benchmark_.sampling.at("pairing"),
                           "variants of this benchmark cannot share one CPU, since " + *obstacle,
                           "write `pairing: turns`");
    }
    for (const Problem& problem : benchmark_.workload->validate(parameters)) {
      diagnostics_.error(
          {*node_at(problem.path, row, overrides, scope), problem.message, problem.fix});
    }
  }

  /// The deepest part of the path that was written down.
  NodePtr node_at(const std::vector<std::string>& path, const Row& row, const NamedNodes& overrides,
                  Scope& scope) const {
    if (path.empty()) return benchmark_.name;
    NodePtr node;
    for (const AxisValue* value : row) {
      if (value->axis.parameter != nullptr && value->axis.name == path.front()) node = value->node;
    }
    for (const NamedNodes* with : {&overrides, &std::as_const(benchmark_).with}) {
      if (const auto found = with->find(path.front()); !node && found != with->end())
        node = scope.resolve(found->second);
    }
    if (!node) return benchmark_.name;
    for (std::size_t i = 1; i < path.size(); ++i) {
      NodePtr inner = node->find(path[i]);
      for (std::size_t item = 0; item < node->items.size(); ++item) {
        if (std::to_string(item) == path[i]) inner = node->items[item];
      }
      if (!inner) break;
      node = inner;
    }
    return node;
  }

  void check_exclusions() {
    for (std::size_t i = 0; i < matched_.size(); ++i) {
      const Exclusion& exclusion = benchmark_.exclusions[i];
      bool waits_for_discovery = false;
      bool variable = false;
      for (const Condition& condition : exclusion.conditions) {
        waits_for_discovery =
            waits_for_discovery || expanded_.discovered.contains(condition.axis.name);
        variable = variable || condition.axis.variable;
      }
      if (matched_[i] || waits_for_discovery) continue;
      const SuiteMistake mistake(*exclusion.node, "this excludes no case",
                                 "use values that the matrix has, or remove it");
      variable ? diagnostics_.warn(mistake) : diagnostics_.error(mistake);
    }
    if (expanded_.cases.empty()) {
      diagnostics_.error({*benchmark_.exclusions.back().node, "every case is excluded",
                          "exclude less, or remove the benchmark"});
    }
  }

  Expanded expanded_;
  Benchmark& benchmark_;
  Diagnostics& diagnostics_;
  bool has_service_;
  ExclusionIndex exclusions_;
  std::vector<bool> matched_;
  std::size_t failures_ = 0;
};

/// Nothing unless each case has a number on the axis, and all are of one dimension.
std::optional<Dimension> dimension_along(const std::vector<PlannedCase>& cases,
                                         const std::string& axis) {
  std::set<std::string_view> values;
  for (const PlannedCase& planned : cases) {
    const Coordinate* own = find_in(planned.axes, axis, &Coordinate::first);
    if (own == nullptr) return std::nullopt;
    values.insert(own->second);
  }
  std::optional<Dimension> dimension;
  try {
    for (const std::string_view value : values) {
      const Dimension own = parse_quantity(value).dimension;
      if (std::exchange(dimension, own).value_or(own) != own) return std::nullopt;
    }
  } catch (const Mistake&) {
    return std::nullopt;
  }
  return dimension;
}

void place(PlannedCase& planned, const std::string& axis, const std::string& spelled) {
  const auto found = std::ranges::find(planned.axes, axis, &Coordinate::first);
  if (found == planned.axes.end()) {
    planned.axes.emplace_back(axis, spelled);
  } else {
    found->second = spelled;
  }
}

/// The cases that take the place of one whose `spec` is `all`.
std::vector<PlannedCase> spread(const Benchmark& benchmark, PlannedCase planned,
                                const ParameterSpec& spec, const Discovery& discovery) {
  if (discovery.values.empty()) {
    planned.status = discovery.status == Status::Ok ? Status::Skipped : discovery.status;
    planned.reason =
        discovery.reason.empty() ? "this machine has no " + spec.name : discovery.reason;
    planned.applies = discovery.applies;
    place(planned, spec.name, kDiscover);
    return {std::move(planned)};
  }
  std::vector<PlannedCase> cases;
  for (const std::string& text : discovery.values) {
    const Setting setting = convert(spec, *literal(text, benchmark.name->location));
    PlannedCase& one = cases.emplace_back(planned);
    one.settings.actual[spec.name] = setting.actual;
    one.settings.shown[spec.name] = setting.shown;
    place(one, spec.name, spell_setting(spec, setting.shown));
  }
  return cases;
}

}  // namespace

std::optional<std::string> Expanded::coordinate(const PlannedCase& planned,
                                                const std::string& name) const {
  if (const auto* axis = find_in(planned.axes, name, &Coordinate::first)) return axis->second;
  const Json* shown = find_member(planned.settings.shown, name);
  if (shown == nullptr) shown = find_member(benchmark.planned.settings.shown, name);
  // The service is among the settings, and is no parameter.
  const ParameterSpec* spec = benchmark.workload->declaration().parameter(name);
  if (shown == nullptr || spec == nullptr) return std::nullopt;
  return spell_setting(*spec, *shown);
}

Json Expanded::parameters_of(const PlannedCase& planned) const {
  return overlay(benchmark.planned.settings.actual, planned.settings.actual);
}

std::set<std::string> Expanded::axis_names() const {
  std::set<std::string> names = discovered;
  for (const Axis& axis : benchmark.axes) names.insert(axis.name);
  return names;
}

std::string Expanded::key_of(const PlannedCase& planned,
                             const std::vector<std::string>& axes) const {
  std::string key;
  for (const std::string& axis : axes) {
    if (&axis != &axes.front()) key += '\0';
    const auto value = coordinate(planned, axis);
    key += value ? matching_key(*value) : "\xFF";  // No value has this byte, or a NUL.
  }
  return key;
}

std::shared_ptr<const CaseIndex> Expanded::index_by(const std::vector<std::string>& axes) const {
  constexpr std::size_t kMostKept = 16;
  if (const auto kept = indexes.find(axes); kept != indexes.end()) return kept->second;
  if (indexes.size() == kMostKept) indexes.clear();
  auto index = std::make_shared<CaseIndex>();
  for (std::size_t place = 0; place < cases.size(); ++place)
    (*index)[key_of(cases[place], axes)].push_back(place);
  return indexes[axes] = std::move(index);
}

gates::Measured Expanded::measured() const {
  const Declaration& declaration = benchmark.workload->declaration();
  const bool looped = declaration.mode == Mode::Looped;
  gates::Measured measured{.name = benchmark.planned.name,
                           .samples_are_single = looped && !declaration.reports_means,
                           .looped = looped && !declaration.single_iteration};
  std::unordered_map<std::string, std::size_t> places;
  for (const PlannedCase& planned : cases) {
    if (!declaration.single_iteration && planned.sampling.iterations != 1) {
      measured.samples_are_single = false;
    }
    const Json parameters = parameters_of(planned);
    for (MetricSpec& spec : with_runner_metrics(benchmark.workload->metrics(parameters),
                                                planned.sampling, parameters)) {
      const auto [place, fresh] = places.try_emplace(spec.name, measured.metrics.size());
      if (fresh) {
        measured.metrics.push_back(std::move(spec));
      } else if (measured.metrics[place->second].unit != spec.unit) {
        throw SuiteMistake(
            *benchmark.name,
            fmt::format("metric '{}' has different units in different cases", spec.name),
            "give it one unit, or two names");
      }
    }
  }
  for (const Axis& axis : benchmark.axes) {
    if (const auto dimension = dimension_along(cases, axis.name))
      measured.axes[axis.name] = *dimension;
  }
  return measured;
}

Expanded expand(Benchmark benchmark, std::size_t room, Diagnostics& diagnostics) {
  return Expander(std::move(benchmark), diagnostics).expand(room);
}

void discover_axes(Expanded& expanded, const Discover& discover, std::size_t room) {
  const Benchmark& benchmark = expanded.benchmark;
  const ExclusionIndex exclusions(expanded);
  for (const ParameterSpec& spec : benchmark.workload->declaration().parameters) {
    if (!expanded.discovered.contains(spec.name)) continue;
    std::map<std::string, Discovery> answers;
    std::vector<PlannedCase> cases;
    for (PlannedCase& planned : expanded.cases) {
      const Json parameters = expanded.parameters_of(planned);
      if (planned.status != Status::Ok || !is_all(spec, parameters)) {
        cases.push_back(std::move(planned));
        continue;
      }
      std::string question;
      for (const std::string& name : *spec.discovered_from)
        question += canonical_json(lookup(parameters, name)) + '\n';
      const auto [answer, fresh] = answers.try_emplace(question);
      if (fresh)
        answer->second =
            discover(*benchmark.workload, spec.name, parameters, planned.sampling.timeout);
      for (PlannedCase& one : spread(benchmark, std::move(planned), spec, answer->second)) {
        const auto is_on_this_axis = [&](std::size_t row) {
          return std::ranges::any_of(
              benchmark.exclusions[row].conditions,
              [&](const Condition& each) { return each.axis.name == spec.name; });
        };
        if (std::ranges::none_of(exclusions.rows_for(one), is_on_this_axis))
          cases.push_back(std::move(one));
      }
      require_room(*benchmark.name, static_cast<double>(cases.size()), room);
    }
    expanded.cases = std::move(cases);
  }
  if (expanded.discovered.empty()) return;
  expanded.indexes.clear();
  if (!benchmark.variants.empty()) bring_variants_together(expanded.cases);
  // `device: [0, all]` names device 0 twice.
  std::unordered_set<std::string> ids;
  for (PlannedCase& planned : expanded.cases)
    planned.id = case_id(benchmark.planned.name, planned.axes);
  std::erase_if(expanded.cases,
                [&](const PlannedCase& planned) { return !ids.insert(planned.id).second; });
}

}  // namespace ikbench::suite
