#include "harness/suite/expand/gate.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/suite/expand/derived.h"
#include "harness/suite/expand/relative_gates.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"

namespace ikbench::suite {
namespace {

bool read_confidence(const Node& node, std::string_view key) {
  const std::string word = to_lower(as_text(node, key));
  if (word == "none" || word == "95%" || word == "0.95") return word != "none";
  throw SuiteMistake(node, fmt::format("`confidence` cannot be '{}'", shorten(node.shown(), 40)),
                     "write 95%, or none to judge the value alone");
}

void read_options(const Node& node, Scope& scope, PlannedGate& planned, Diagnostics& diagnostics) {
  const auto read = [&](const char* key, auto& option, const auto& convert) {
    diagnostics.attempt([&] {
      if (const NodePtr value = scope.resolve(node.find(key))) option = convert(*value, key);
    });
  };
  read("name", planned.name, as_name);
  read("optional", planned.optional, as_boolean);
  read("if_applicable", planned.if_applicable, as_boolean);
  read("confidence", planned.uses_intervals, read_confidence);
  const auto is_second_of = [](const char* usual, const char* other) {
    return [=](const Node& value, const char* key) {
      return as_choice(value, key, {usual, other}) == other;
    };
  };
  read("severity", planned.consequence.only_warns, is_second_of("error", "warn"));
  read("expect", planned.consequence.expects_failure, is_second_of("pass", "fail"));
  read("reason", planned.consequence.reason, as_name);
}

/// Gives nothing for a broken benchmark.
std::optional<std::size_t> read_benchmark_name(const Node& node, Scope& scope,
                                               const Catalogue& catalogue) {
  std::vector<std::string> names(catalogue.broken.begin(), catalogue.broken.end());
  const NodePtr written = scope.resolve(node.find("benchmark"));
  if (written) {
    const std::string& name = as_name(*written, "benchmark");
    if (const auto index = catalogue.find(name)) return index;
    if (catalogue.broken.contains(name)) return std::nullopt;
  }
  for (const gates::Measured& benchmark : catalogue.measured) names.push_back(benchmark.name);
  if (!written) {
    throw SuiteMistake(node, "this gate names no benchmark",
                       "add `benchmark:`, and " + suggest("", names));
  }
  throw SuiteMistake(*written,
                     fmt::format("there is no benchmark '{}'", shorten(written->shown(), 40)),
                     suggest(written->text, names));
}

/// The parser tries every benchmark that it is given at every term, so it gets only those that
/// the check may name, unless it needs the rest to suggest one.
Check parse_check(const std::string& text, std::size_t own, const Catalogue& catalogue,
                  bool is_condition) {
  std::vector<gates::Measured> few{catalogue.measured[own]};
  for (const std::size_t place : catalogue.named_in(text)) {
    if (place != own) few.push_back(catalogue.measured[place]);
  }
  try {
    return gates::parse_check(text, few.front(), few, is_condition);
  } catch (const gates::CheckMistake&) {
    return gates::parse_check(text, catalogue.measured[own], catalogue.measured, is_condition);
  }
}

/// Says whether the check could be read.
bool read_check(Gate& gate, const Catalogue& catalogue, bool is_condition = false) {
  std::string text = as_text(*gate.check, is_condition ? "if" : "check");
  if (is_condition && to_lower(text) == "true") text = "1 == 1";
  if (is_condition && to_lower(text) == "false") text = "0 == 1";
  for (const std::string& name : catalogue.broken) {
    if (text.find(name + ".") != std::string::npos) return false;
  }
  try {
    gate.planned.check = parse_check(text, gate.sources.front(), catalogue, is_condition);
  } catch (const gates::CheckMistake& mistake) {
    throw SuiteMistake(*gate.check, mistake.what(), mistake.fix(), mistake.focus());
  }
  for (const std::string& name : gate.planned.check.references)
    gate.sources.push_back(*catalogue.find(name));
  gate.planned.text = replace_all(std::string(trim(gate.check->shown())), "\n", " ");
  return true;
}

}  // namespace

void Catalogue::add(Expanded expanded, Diagnostics& diagnostics) {
  gates::Measured own = expanded.measured();
  read_derived(expanded.benchmark, own, diagnostics);
  const std::string& name = measured.emplace_back(std::move(own)).name;
  places_.emplace(name, benchmarks.size());
  name_lengths_.insert(name.size());
  benchmarks.push_back(std::move(expanded));
}

std::optional<std::size_t> Catalogue::find(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

std::set<std::size_t> Catalogue::named_in(std::string_view text) const {
  std::set<std::size_t> named;
  for (std::size_t at = text.find('.'); at != text.npos; at = text.find('.', at + 1)) {
    for (const std::size_t length : name_lengths_) {
      if (length > at) break;
      if (const auto place = find(text.substr(at - length, length))) named.insert(*place);
    }
  }
  return named;
}

std::optional<Gate> read_gate(const Node& node, Scope& scope, const Catalogue& catalogue,
                              Diagnostics& diagnostics) {
  Gate gate;
  bool complete = false;
  const bool sound = diagnostics.attempt([&] {
    const bool known_keys =
        diagnostics.attempt([&] { check_keys(node, kGateKeys, "a gate", diagnostics); });
    read_options(node, scope, gate.planned, diagnostics);
    const std::string kind = node.find("outlier")      ? "outlier"
                             : node.find("regression") ? "regression"
                                                       : "check";
    const NodePtr rule = node.find(kind);
    if (!known_keys && !(rule && node.find("benchmark"))) return;
    const auto index = read_benchmark_name(node, scope, catalogue);
    if (!index) return;
    const Benchmark& benchmark = catalogue.benchmarks[*index].benchmark;
    gate.sources = {*index};
    gate.planned.benchmark = benchmark.planned.name;
    gate.where = node.find("where");
    diagnostics.attempt(
        [&] { gate.conditions = benchmark.read_conditions(gate.where, "`where`", scope); });
    diagnostics.attempt([&] {
      if (const NodePtr any = scope.resolve(node.find("any"))) {
        as_name(*any, "any");
        gate.planned.any = benchmark.axis_named(any).name;
      }
    });
    if (const NodePtr condition = node.find("if")) {
      gate.condition = std::make_shared<Gate>(
          Gate{{.benchmark = gate.planned.benchmark, .uses_intervals = gate.planned.uses_intervals},
               scope.resolve(condition),
               gate.sources,
               gate.where,
               gate.conditions});
      if (!read_check(*gate.condition, catalogue, true)) return;
    }
    if (!rule) {
      throw SuiteMistake(
          node, "this gate has no check",
          "add `check: time <= 200ms` or `regression: {metric: time, tolerance: 3%}`");
    }
    gate.planned.position = rule->location.position();
    gate.check = scope.resolve(rule);
    if (kind == "check") {
      complete = read_check(gate, catalogue);
      return;
    }
    for (const char* key : {"check", "regression", "any"}) {
      if (const Entry* entry = node.entry(key); entry != nullptr && kind != key) {
        throw SuiteMistake(*entry->key, fmt::format("`{}` cannot go with `{}`", key, kind),
                           "write a gate for each");
      }
    }
    (kind == "outlier" ? read_outlier : read_regression)(gate, *gate.check, catalogue, diagnostics);
    complete = true;
  });
  if (gate.planned.name.empty()) gate.planned.name = gate.planned.text;
  return sound && complete ? std::optional(std::move(gate)) : std::nullopt;
}

}  // namespace ikbench::suite
