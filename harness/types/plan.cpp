#include "harness/types/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "harness/base/text.h"

namespace ikbench {
namespace {

std::string encode_for_id(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '%' || c == '/' || c == ':' || byte < 0x20 || byte == 0x7F) {
      encoded += fmt::format("%{:02X}", byte);
    } else {
      encoded += c;
    }
  }
  return encoded;
}

std::size_t index_below(const Value& value, std::size_t limit) {
  const auto index = static_cast<std::size_t>(value.integer());
  if (index >= limit) throw std::runtime_error("a stored plan refers to something that it lacks");
  return index;
}

Value store(const Regression& regression) {
  return Value::Map{{"metric", regression.metric},
                    {"stat", name_of(regression.statistic)},
                    {"better", name_of(regression.better)},
                    {"tolerance", regression.tolerance},
                    {"noise", regression.noise}};
}

Regression restore_regression(const Value& stored) {
  return {stored["metric"].text(), statistic_named(stored["stat"].text()),
          better_named(stored["better"].text()), stored["tolerance"].number(),
          stored["noise"].number_or_none()};
}

Value store(const Outlier& outlier) {
  return Value::Map{{"metric", outlier.metric},
                    {"stat", name_of(outlier.statistic)},
                    {"better", name_of(outlier.better)},
                    {"across", outlier.across},
                    {"tolerance", outlier.tolerance}};
}

Outlier restore_outlier(const Value& stored) {
  return {stored["metric"].text(), statistic_named(stored["stat"].text()),
          better_named(stored["better"].text()), stored["across"].text(),
          stored["tolerance"].number()};
}

Value store(const PlannedCase& planned) {
  return Value::Map{{"id", planned.id},
                    {"benchmark", planned.benchmark},
                    {"axes", store_axes(planned.axes)},
                    {"parameters", planned.settings.shown},
                    {"sampling", planned.sampling.to_value()}};
}

PlannedCase restore_case(const Value& stored, std::size_t benchmarks) {
  return {.id = stored["id"].text(),
          .benchmark = index_below(stored["benchmark"], benchmarks),
          .axes = restore_axes(stored["axes"]),
          .settings = {.shown = stored["parameters"]},
          .sampling = Sampling::from_value(stored["sampling"])};
}

Value store(const PlannedGate& gate) {
  return Value::Map{{"name", gate.name},
                    {"benchmark", gate.benchmark},
                    {"text", gate.text},
                    {"file", gate.position.file},
                    {"line", gate.position.line},
                    {"column", gate.position.column},
                    {"check", gate.regression || gate.outlier ? Value() : gate.check.to_value()},
                    {"regression", gate.regression ? store(*gate.regression) : Value()},
                    {"outlier", gate.outlier ? store(*gate.outlier) : Value()},
                    {"uses_intervals", gate.uses_intervals},
                    {"optional", gate.optional},
                    {"if_applicable", gate.if_applicable},
                    {"any", gate.any},
                    {"groups", gate.groups},
                    {"absent", gate.absent},
                    {"lost", gate.lost},
                    {"where", store_axes(gate.where)},
                    {"deselected", gate.deselected}};
}

PlannedGate restore_gate(const Value& stored, std::size_t cases) {
  const auto count = [&](const char* key) {
    return static_cast<std::size_t>(stored[key].integer());
  };
  PlannedGate gate{.name = stored["name"].text(),
                   .benchmark = stored["benchmark"].text(),
                   .text = stored["text"].text(),
                   .position = {stored["file"].text(), count("line"), count("column")},
                   .uses_intervals = stored["uses_intervals"].boolean(),
                   .optional = stored["optional"].boolean(),
                   .if_applicable = stored["if_applicable"] == Value(true),
                   .any = stored["any"].text_or_none(),
                   .absent = stored["absent"].texts(),
                   .lost = stored["lost"].texts(),
                   .where = restore_axes(stored["where"]),
                   .deselected = count("deselected")};
  if (!stored["outlier"].is_null()) {
    gate.outlier = restore_outlier(stored["outlier"]);
  } else if (stored["regression"].is_null()) {
    gate.check = Check::from_value(stored["check"]);
  } else {
    gate.regression = restore_regression(stored["regression"]);
  }
  for (const Value& stored_group : stored["groups"].list()) {
    std::vector<Binding>& group = gate.groups.emplace_back();
    for (const Value& indices : stored_group.list()) {
      Binding& binding = group.emplace_back();
      for (const Value& index : indices.list()) {
        binding.push_back(index.is_null() ? std::nullopt
                                          : std::optional(index_below(index, cases)));
      }
      if (binding.size() <= gate.check.references.size() || !binding.front()) {
        throw std::runtime_error("a stored gate is bound to the wrong cases");
      }
    }
    if (group.empty()) throw std::runtime_error("a stored gate has an empty group");
  }
  return gate;
}

}  // namespace

std::vector<Coordinate> axes_in(const std::string& id) {
  const std::vector<std::string> parts = split(id, '/');
  std::vector<Coordinate> axes = restore_axes(std::vector(parts.begin() + 1, parts.end()));
  for (auto& [name, value] : axes) {
    for (std::size_t at = 0; (at = value.find('%', at)) != value.npos; ++at)
      value.replace(at, 3, 1, static_cast<char>(std::stoi(value.substr(at + 1, 2), nullptr, 16)));
  }
  return axes;
}

Value store_axes(const std::vector<Coordinate>& axes) {
  Value::List texts;
  for (const auto& [name, value] : axes) texts.emplace_back(name + ":" + value);
  return texts;
}

std::vector<Coordinate> restore_axes(const Value& stored) {
  std::vector<Coordinate> axes;
  for (const std::string& axis : stored.texts()) {
    const std::size_t colon = axis.find(':');
    axes.emplace_back(axis.substr(0, colon), axis.substr(colon + 1));
  }
  return axes;
}

std::string case_id(const std::string& benchmark, const std::vector<Coordinate>& axes) {
  std::string id = encode_for_id(benchmark);
  for (const auto& [name, value] : axes)
    id.append("/").append(name).append(":").append(encode_for_id(value));
  return id;
}

const std::string& variant_of(const PlannedCase& planned) {
  return planned.axes.at(planned.axes.size() - 1).second;
}

bool are_variants(const PlannedCase& a, const PlannedCase& b) {
  return a.benchmark == b.benchmark && a.axes.size() == b.axes.size() && !a.axes.empty() &&
         std::equal(a.axes.begin(), a.axes.end() - 1, b.axes.begin());
}

Value Sampling::to_value() const {
  Value value = Value::Map();
  if (warmup_count) value.set("warmup_count", warmup_count);
  if (warmup_time) value.set("warmup_time", warmup_time->count());
  if (samples) value.set("samples", samples);
  if (iterations) value.set("iterations", iterations);
  if (budget) value.set("budget", budget->count());
  if (timeout) value.set("timeout", timeout->count());
  if (samples_needed > 0) value.set("samples_needed", samples_needed);
  if (whole_budget) value.set("whole_budget", true);
  return value;
}

Sampling Sampling::from_value(const Value& value) {
  const auto count = [&](const char* key) {
    return value[key].is_null() ? std::nullopt : std::optional(value[key].integer());
  };
  const auto time = [&](const char* key) {
    return value[key].is_null() ? std::nullopt : std::optional(Seconds(value[key].number()));
  };
  return {.warmup_count = count("warmup_count"),
          .warmup_time = time("warmup_time"),
          .samples = count("samples"),
          .iterations = count("iterations"),
          .budget = time("budget"),
          .timeout = time("timeout"),
          .samples_needed = count("samples_needed").value_or(0),
          .whole_budget = value["whole_budget"] == Value(true)};
}

Value overlay(Value base, const Value& changes) {
  for (const auto& [name, value] : changes.map()) base.set(name, value);
  return base;
}

Value Plan::parameters_of(const PlannedCase& planned) const {
  return overlay(benchmarks.at(planned.benchmark).settings.actual, planned.settings.actual);
}

Value Plan::shown_parameters_of(const PlannedCase& planned) const {
  return overlay(benchmarks.at(planned.benchmark).settings.shown, planned.settings.shown);
}

std::size_t Plan::gated_comparisons() const {
  std::size_t count = 0;
  for (const PlannedGate& gate : gates) count += gate.regression ? gate.groups.size() : 0;
  return count;
}

Value Plan::to_value() const {
  Value::List stored_benchmarks;
  for (const PlannedBenchmark& benchmark : benchmarks) {
    stored_benchmarks.emplace_back(Value::Map{{"name", benchmark.name},
                                              {"workload", benchmark.workload},
                                              {"tags", benchmark.tags},
                                              {"variants", benchmark.variants},
                                              {"parameters", benchmark.settings.shown}});
  }
  Value::List stored_cases;
  for (const PlannedCase& planned : cases) stored_cases.push_back(store(planned));
  Value::List stored_gates;
  for (const PlannedGate& gate : gates) stored_gates.push_back(store(gate));
  Value value;
  value.set("suites", suites);
  value.set("benchmarks", std::move(stored_benchmarks));
  value.set("cases", std::move(stored_cases));
  value.set("gates", std::move(stored_gates));
  value.set("left_out", left_out);
  return value;
}

Plan Plan::from_value(const Value& value) {
  Plan plan{.suites = value["suites"].texts(), .left_out = value["left_out"].texts()};
  for (const Value& stored : value["benchmarks"].list()) {
    plan.benchmarks.push_back({stored["name"].text(),
                               stored["workload"].text(),
                               stored["tags"].texts(),
                               {.shown = stored["parameters"]},
                               stored["variants"].texts()});
  }
  for (const Value& stored : value["cases"].list()) {
    plan.cases.push_back(restore_case(stored, plan.benchmarks.size()));
  }
  for (const Value& stored : value["gates"].list()) {
    plan.gates.push_back(restore_gate(stored, plan.cases.size()));
  }
  return plan;
}

}  // namespace ikbench
