#include "harness/suite/read/benchmark.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/sampling.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/read/service.h"
#include "harness/suite/read/variants.h"
#include "harness/suite/yaml/limits.h"
#include "harness/types/service.h"

namespace ikbench::suite {
namespace {

class Reader {
 public:
  Reader(const WrittenBenchmark& written, const Scope& scope, SharedParameters& shared,
         Diagnostics& diagnostics)
      : own_(*written.node),
        benchmark_{.scope = scope},
        shared_(shared),
        diagnostics_(diagnostics) {
    layers_.push_back(written.node);
    layers_.insert(layers_.end(), written.defaults.begin(), written.defaults.end());
  }

  Benchmark read(const Registry& registry, bool is_against) {
    check_keys(own_, kBenchmarkKeys, "a benchmark", diagnostics_);
    diagnostics_.attempt([&] { read_name(); });
    diagnostics_.attempt([&] { read_tags(); });
    read_workload(registry);
    gather_with();
    benchmark_.variants =
        read_variants(nearest_value("variants"), declaration(), scope(), diagnostics_);
    for (const NodePtr& layer : layers_)
      gather_service(layer->find("service"), scope(), benchmark_.service, diagnostics_);
    if (is_against) add_trees();
    gather_sampling();
    gather_pairing();
    diagnostics_.attempt([&] { read_nodes(); });
    if (benchmark_.has_service()) scope() = scope().with_names(service_variables(own_.location));
    const std::vector<Entry> matrix = gather_matrix();
    const std::vector<NodePtr> extra = as_items(scope().unwrap(nearest_value("extra")));
    declare_axes(matrix, extra);
    read_shared_parameters();
    diagnostics_.attempt([&] { read_step("setup", benchmark_.planned.setup); });
    diagnostics_.attempt([&] { read_step("teardown", benchmark_.planned.teardown); });
    diagnostics_.attempt([&] { gather_derived(); });
    diagnostics_.attempt([&] { read_shared_sampling(); });
    for (const Entry& entry : matrix) {
      diagnostics_.attempt([&] {
        benchmark_.matrix.push_back(
            read_axis_values(benchmark_.axis_named(entry.key), entry.value, scope(), diagnostics_));
      });
    }
    for (const NodePtr& row : extra) diagnostics_.attempt([&] { read_extra(row); });
    for (const NodePtr& row : as_items(scope().resolve(nearest_value("exclude")))) {
      diagnostics_.attempt([&] { read_exclusion(row); });
    }
    return std::move(benchmark_);
  }

 private:
  Scope& scope() { return benchmark_.scope; }
  const Declaration& declaration() const { return benchmark_.workload->declaration(); }

  NodePtr nearest_value(std::string_view key) const {
    for (const NodePtr& layer : layers_) {
      if (NodePtr value = layer->find(key)) return value;
    }
    return nullptr;
  }

  void read_name() {
    benchmark_.name = scope().resolve(own_.find("name"));
    if (!benchmark_.name) throw SuiteMistake(own_, "this benchmark has no name", "add `name: …`");
    benchmark_.planned.name = as_name(*benchmark_.name, "name");
  }

  void read_tags() {
    std::vector<std::string>& tags = benchmark_.planned.tags;
    std::set<std::string> seen;
    for (const NodePtr& layer : layers_) {
      for (const NodePtr& node : as_items(scope().resolve(layer->find("tags")))) {
        const std::string& tag = as_name(*node, "tags");
        if (seen.insert(tag).second) tags.push_back(tag);
      }
    }
  }

  void read_workload(const Registry& registry) {
    const NodePtr node = scope().resolve(nearest_value("workload"));
    if (!node) {
      throw SuiteMistake(own_, "this benchmark has no workload",
                         "add `workload:` with one of: " + join(registry.names(), ", "));
    }
    benchmark_.workload = registry.find(to_lower(as_text(*node, "workload")));
    if (benchmark_.workload == nullptr) benchmark_.workload = registry.find(node->text);
    if (benchmark_.workload == nullptr) {
      throw SuiteMistake(*node,
                         fmt::format("there is no workload '{}'", shorten(node->shown(), 40)),
                         suggest(node->text, registry.names()));
    }
    benchmark_.planned.workload = declaration().name;
  }

  SuiteMistake no_such_parameter(const Node& key, std::string_view more = "") const {
    return {
        key,
        fmt::format("{} has no parameter '{}'{}", declaration().name, shorten(key.text, 40), more),
        suggest_key(key, declaration().parameter_names())};
  }

  void gather_with() {
    for (const NodePtr& layer : layers_) {
      const NodePtr with = scope().unwrap(layer->find("with"));
      for (const auto& [key, value] : as_entries(with, "`with`", "{size: 1MiB}")) {
        const bool known = declaration().parameter(key->text) != nullptr;
        if (known) benchmark_.with.emplace(key->text, value);
        if (layer.get() != &own_) {
          shared_[key] = shared_[key] || known;
        } else if (known) {
          own_parameters_.insert(key->text);
        } else {
          diagnostics_.error(no_such_parameter(*key));
        }
      }
    }
  }

  /// A default that the workload has no use for passes it by.
  void gather_sampling() {
    for (const char* key : {"warmup", "samples", "iterations", "budget", "timeout"}) {
      if (sampling_key_applies(key, declaration(), !benchmark_.variants.empty())) {
        if (const NodePtr value = nearest_value(key)) benchmark_.sampling[key] = value;
      } else if (const Entry* entry = own_.entry(key)) {
        diagnostics_.error(
            {*entry->key,
             fmt::format("`{}` means nothing to {}, which {}", key, declaration().name,
                         declaration().mode == Mode::Looped ? "takes one operation a sample"
                         : declaration().mode == Mode::SelfTimed
                             ? "runs for as long as its parameters say"
                             : "runs once"),
             "remove it"});
      }
    }
  }

  /// One that runs no program is the same in both trees, and is measured once.
  void add_trees() {
    if (!benchmark_.variants.empty()) {
      throw SuiteMistake(*nearest_value("variants"),
                         "--against makes the variants, and this benchmark has its own",
                         "move it to a suite of its own");
    }
    benchmark_.is_against =
        benchmark_.has_service() ||
        find_in(declaration().parameters, ParameterType::Command, &ParameterSpec::type) != nullptr;
    if (!benchmark_.is_against) return;
    for (const char* name : {kBaseVariant, "change"}) {
      const NodePtr node = literal(name, own_.location);
      benchmark_.variants.push_back({{{kVariantAxis, node}, node, name}});
    }
  }

  /// A default passes by a workload that has no loop.
  void gather_pairing() {
    const NodePtr pairing =
        declaration().mode == Mode::Looped ? nearest_value("pairing") : own_.find("pairing");
    if (pairing) benchmark_.sampling["pairing"] = pairing;
  }

  /// A default passes by a workload that runs on one node.
  void read_nodes() {
    const std::vector<std::string>& spans = declaration().spans;
    const NodePtr written =
        scope().resolve(spans.empty() ? own_.find("nodes") : nearest_value("nodes"));
    if (!written || written->is_null()) return;
    const std::string nodes = as_choice(*written, "nodes", {"pairs", "all"});
    if (find_in(spans, nodes) == nullptr) {
      throw SuiteMistake(*written,
                         fmt::format("{} cannot run with `nodes: {}`", declaration().name, nodes),
                         spans.empty() ? "remove it, and --slurm runs it on each node alone"
                                       : "write `nodes: " + spans.front() + "`");
    }
    if (!benchmark_.variants.empty())
      throw SuiteMistake(*written, "variants take turns on one node, so they cannot have `nodes`",
                         "make them an axis of `matrix`");
    if (benchmark_.has_service())
      throw SuiteMistake(*written, "with `nodes`, each node would start a `service` of its own",
                         "start the server before the run, and give its `url`");
    benchmark_.planned.nodes = nodes;
  }

  void read_step(const char* key, std::vector<Json>& commands) {
    const NodePtr written = nearest_value(key);
    if (!written || written->is_null()) return;
    if (const auto axes = scope().axes_in(written, axis_names_); !axes.empty()) {
      throw SuiteMistake(
          *written,
          fmt::format("`{}` runs once for all the cases, so it cannot use the axis '{}'", key,
                      *axes.begin()),
          "make every case's input in one go, or use `prepare`, which runs before each sample");
    }
    const Setting command = read_command(key, written, scope());
    if (with_port(command.actual, 0) != command.actual)
      throw SuiteMistake(*written, fmt::format("the service does not run during `{}`", key),
                         "do this in the service's own command");
    commands.push_back(command.actual);
    benchmark_.planned.shown_steps[key] = command.shown;
  }

  void gather_derived() {
    const NodePtr derive = scope().unwrap(nearest_value("derive"));
    benchmark_.derived =
        as_entries(derive, "`derive`", "{per_item: {value: time / n, better: lower}}");
  }

  /// The benchmark's own axes come first. Its own `with` pins an axis of the defaults.
  std::vector<Entry> gather_matrix() {
    std::vector<Entry> axes;
    std::set<std::string> seen;
    for (const NodePtr& layer : layers_) {
      const NodePtr matrix = scope().unwrap(layer->find("matrix"));
      for (const Entry& entry : as_entries(matrix, "`matrix`", "{size: [1MiB, 1GiB]}")) {
        const std::string& name = entry.key->text;
        const bool pinned = own_parameters_.contains(name) && !feeds_itself(name);
        if (pinned && layer.get() == &own_) {
          diagnostics_.error({*entry.key, fmt::format("'{}' is in both `with` and `matrix`", name),
                              "remove one of them"});
        }
        if (!pinned && seen.insert(name).second) axes.push_back(entry);
      }
    }
    return axes;
  }

  /// As in `with: {size: "${size}MiB"}`, where the axis is text and not the parameter itself.
  bool feeds_itself(const std::string& name) {
    const auto found = benchmark_.with.find(name);
    return found != benchmark_.with.end() && !scope().axes_in(found->second, {name}).empty();
  }

  void declare_axes(std::vector<Entry> entries, const std::vector<NodePtr>& extra) {
    for (const NodePtr& written : extra) {
      const NodePtr row = scope().unwrap(written);
      const std::vector<Entry>& more = as_entries(row, "a row of `extra`", "{size: 1GiB}");
      entries.insert(entries.end(), more.begin(), more.end());
    }
    for (const Entry& entry : entries) {
      const std::string& name = entry.key->text;
      if (!axis_names_.insert(name).second) continue;
      if (axis_names_.size() > kMostAxes) {
        throw SuiteMistake(*entry.key,
                           fmt::format("this benchmark is past the limit of {} axes", kMostAxes),
                           "move what does not vary to `with` or `vars`");
      }
      const ParameterSpec* parameter = feeds_itself(name) ? nullptr : declaration().parameter(name);
      benchmark_.axes.push_back(
          {name, entry.key, parameter, parameter, whole_or_holds_variable(*entry.value)});
    }
    std::set<std::string> used;
    std::vector<const NamedNodes*> users{&benchmark_.with, &benchmark_.sampling,
                                         &benchmark_.service};
    if (!benchmark_.variants.empty()) {
      check_beside_variants(benchmark_, diagnostics_);
      benchmark_.axes.push_back(benchmark_.variants.front().value.axis);
      axis_names_.insert(kVariantAxis);
      used.insert(kVariantAxis);
    }
    for (const Variant& variant : benchmark_.variants) {
      benchmark_.planned.variants.push_back(variant.value.spelled);
      users.insert(users.end(), {&variant.with, &variant.service});
    }
    for (const NamedNodes* keys : users) {
      for (const auto& [name, value] : *keys) used.merge(scope().axes_in(value, axis_names_));
    }
    for (Axis& axis : benchmark_.axes) {
      if (axis.parameter != nullptr && axis.parameter->yields_to_axis && used.contains(axis.name))
        axis.parameter = nullptr;
      if (axis.parameter != nullptr) continue;
      axis.spelled_as = quantity_filled_by(axis.name);
      if (!used.contains(axis.name) || !is_variable_name(axis.name)) {
        diagnostics_.error(no_such_parameter(
            *axis.key, fmt::format(", and nothing uses ${{{}}}", shorten(axis.name, 40))));
      }
    }
  }

  static bool whole_or_holds_variable(const Node& node) {
    const auto holds = [](const NodePtr& inner) { return whole_or_holds_variable(*inner); };
    return node.resolved || node.text.find("${") != std::string::npos ||
           std::ranges::any_of(node.items, holds) ||
           std::ranges::any_of(node.entries, holds, &Entry::value);
  }

  const ParameterSpec* quantity_filled_by(const std::string& axis) const {
    for (const auto& [name, value] : benchmark_.with) {
      const ParameterSpec* spec = declaration().parameter(name);
      if (whole_variable(*value) == axis && dimension_of(spec->type)) return spec;
    }
    return nullptr;
  }

  void read_shared_parameters() {
    for (const ParameterSpec& spec : declaration().parameters) {
      diagnostics_.attempt([&] {
        const auto written = benchmark_.with.find(spec.name);
        Setting setting;
        if (written == benchmark_.with.end()) {
          if (!spec.default_value) return;
          setting = default_of(spec, own_.location);
        } else if (!scope().axes_in(written->second, axis_names_).empty()) {
          benchmark_.varying.push_back(&spec);
          return;
        } else {
          setting = convert(spec, *resolve_parameter(spec, written->second, scope()));
        }
        benchmark_.planned.settings.actual[spec.name] = std::move(setting.actual);
        benchmark_.planned.settings.shown[spec.name] = std::move(setting.shown);
      });
    }
  }

  void read_shared_sampling() {
    bool shared = true;
    for (const auto& [key, value] : benchmark_.sampling) {
      if (scope().axes_in(value, axis_names_).empty()) {
        // One key at a time, so that each mistake is heard.
        diagnostics_.attempt([&, one = NamedNodes{{key, value}}] { read_sampling(one, scope()); });
      } else {
        shared = false;
      }
    }
    if (shared) benchmark_.shared_sampling = read_sampling(benchmark_.sampling, scope());
  }

  void read_extra(const NodePtr& written) {
    const NodePtr row = scope().unwrap(written);
    std::vector<AxisValue>& values = benchmark_.extra.emplace_back();
    for (const Axis& axis : benchmark_.axes) {
      if (const NodePtr value = row->find(axis.name))
        values.push_back(read_axis_value(axis, value, scope()));
    }
    if (values.empty())
      throw SuiteMistake(*row, "this row is empty", "give it values, or remove it");
  }

  void read_exclusion(const NodePtr& row) {
    Exclusion exclusion{row, benchmark_.read_conditions(row, "a row of `exclude`", scope())};
    if (exclusion.conditions.empty()) {
      throw SuiteMistake(*row, "this row is empty", "give it values, or remove it");
    }
    if (const Entry* variant = row->entry(kVariantAxis); variant && !benchmark_.variants.empty()) {
      throw SuiteMistake(*variant->key, "a case has all its variants or none", "remove this key");
    }
    benchmark_.exclusions.push_back(std::move(exclusion));
  }

  const Node& own_;
  /// The benchmark, then its defaults.
  std::vector<NodePtr> layers_;
  Benchmark benchmark_;
  std::set<std::string> own_parameters_;
  std::set<std::string> axis_names_;
  SharedParameters& shared_;
  Diagnostics& diagnostics_;
};

}  // namespace

bool Benchmark::has_service() const {
  return !service.empty() ||
         std::ranges::any_of(variants, [](const Variant& each) { return !each.service.empty(); });
}

Axis Benchmark::axis_named(const NodePtr& key) const {
  if (const Axis* axis = find_in(axes, key->text, &Axis::name)) return *axis;
  const Declaration& declaration = workload->declaration();
  if (const ParameterSpec* spec = declaration.parameter(key->text))
    return {spec->name, key, spec, spec};
  std::vector<std::string> names = declaration.parameter_names();
  for (const Axis& axis : axes) {
    if (declaration.parameter(axis.name) == nullptr) names.insert(names.begin(), axis.name);
  }
  throw SuiteMistake(*key,
                     fmt::format("benchmark '{}' has no axis or parameter '{}'", planned.name,
                                 shorten(key->text, 40)),
                     suggest_key(*key, names));
}

std::vector<Condition> Benchmark::read_conditions(const NodePtr& map, std::string_view what,
                                                  Scope& in) const {
  std::vector<Condition> conditions;
  const NodePtr resolved = in.resolve(map);
  for (const auto& [key, wanted] : as_entries(resolved, what, "{size: 1MiB}")) {
    Condition& condition = conditions.emplace_back(Condition{axis_named(key)});
    if (wanted->is_map() || as_items(wanted).empty()) {
      throw SuiteMistake(*wanted, fmt::format("`{}` needs a value or a list of values", key->text),
                         "write it as in [1MiB, 1GiB]");
    }
    for (const NodePtr& item : as_items(wanted)) {
      AxisValue value = read_axis_value(condition.axis, item, in);
      if (condition.keys.emplace(matching_key(value.spelled), condition.values.size()).second) {
        condition.values.push_back(std::move(value));
      }
    }
  }
  return conditions;
}

std::optional<Benchmark> read_benchmark(const WrittenBenchmark& written, const Scope& scope,
                                        const Registry& registry, bool is_against,
                                        SharedParameters& shared, Diagnostics& diagnostics) {
  std::optional<Benchmark> benchmark;
  const bool sound = diagnostics.attempt(
      [&] { benchmark = Reader(written, scope, shared, diagnostics).read(registry, is_against); });
  return sound ? std::move(benchmark) : std::nullopt;
}

}  // namespace ikbench::suite
