#include "harness/runner/messages.h"

#include "harness/types/plan.h"

namespace ikbench::runner {
namespace {

using List = Value::List;
using Map = Value::Map;

Value pack_reading(const Reading& reading) {
  if (const auto* missing = std::get_if<Missing>(&reading))
    return Map{{"missing", missing->reason}, {"applies", missing->applies}};
  if (const auto* exact = std::get_if<Exact>(&reading)) {
    return Map{{"exact", exact->value}, {"label", exact->label}};
  }
  if (const auto* samples = std::get_if<Samples>(&reading)) return Map{{"samples", *samples}};
  if (const auto* estimate = std::get_if<Estimate>(&reading)) {
    return Map{{"estimate", estimate->value}, {"low", estimate->low}, {"high", estimate->high}};
  }
  return Map{{"distribution", std::get<Distribution>(reading).to_value()}};
}

Reading unpack_reading(const Value& packed) {
  const auto& [kind, value] = packed.map().at(0);
  if (kind == "missing") return Missing{value.text(), packed["applies"].boolean()};
  if (kind == "exact") return Exact{value.number(), packed["label"].text()};
  if (kind == "estimate") {
    return Estimate{value.number(), packed["low"].number_or_none(),
                    packed["high"].number_or_none()};
  }
  if (kind == "distribution") return Distribution::from_value(value);
  Samples samples;
  for (const Value& sample : value.list()) samples.push_back(sample.number());
  return samples;
}

}  // namespace

Value request_for(Step step) {
  return Map{{"step", static_cast<int>(step)}};
}

Value request_for(Step step, const Workload& workload, const CaseContext& context) {
  const Sampling sampling{.warmup_count = context.warmup_count,
                          .warmup_time = context.warmup_time,
                          .budget = context.budget};
  Value request = request_for(step);
  request.set("workload", workload.declaration().name);
  request.set("parameters", context.parameters);
  request.set("seed", static_cast<std::int64_t>(context.seed));
  request.set("sampling", sampling.to_value());
  request.set("facts", context.fixture.facts);
  return request;
}

CaseContext context_from(const Value& request) {
  const Sampling sampling = Sampling::from_value(request["sampling"]);
  return {.parameters = request["parameters"],
          .seed = static_cast<std::uint64_t>(request["seed"].integer()),
          .warmup_count = sampling.warmup_count,
          .warmup_time = sampling.warmup_time,
          .budget = sampling.budget,
          .fixture = {.facts = request["facts"]}};
}

Value pack(const Result& result) {
  Map metrics;
  for (const auto& [name, reading] : result.metrics)
    metrics.emplace_back(name, pack_reading(reading));
  List ceilings;
  for (const Ceiling& each : result.ceilings)
    ceilings.emplace_back(List{each.metric, each.value, each.description});
  List doubts;
  for (const Doubt& each : result.doubts)
    doubts.emplace_back(List{each.metric, name_of(each.voids), each.reason});
  List checks;
  for (const CheckResult& each : result.checks)
    checks.emplace_back(List{each.name, name_of(each.verdict), each.reason});
  List artifacts;
  for (const Artifact& each : result.artifacts)
    artifacts.emplace_back(List{each.name, each.content, each.role});
  List children;
  for (const Result& child : result.children) children.push_back(pack(child));
  return Map{{"metrics", std::move(metrics)},
             {"ceilings", std::move(ceilings)},
             {"doubts", std::move(doubts)},
             {"effective", result.effective},
             {"identity", result.identity},
             {"subject", result.subject},
             {"limitations", result.limitations},
             {"findings", result.findings},
             {"checks", std::move(checks)},
             {"artifacts", std::move(artifacts)},
             {"children", std::move(children)},
             {"name", result.name},
             {"error", result.error}};
}

Result unpack_result(const Value& packed) {
  Result result{.effective = packed["effective"],
                .identity = packed["identity"],
                .subject = packed["subject"].text(),
                .limitations = packed["limitations"].texts(),
                .findings = packed["findings"].texts(),
                .name = packed["name"].text(),
                .error = packed["error"].text_or_none()};
  for (const auto& [name, reading] : packed["metrics"].map())
    result.metrics[name] = unpack_reading(reading);
  for (const Value& each : packed["ceilings"].list()) {
    const List& parts = each.list();
    result.ceilings.push_back({parts.at(0).text(), parts.at(1).number(), parts.at(2).text()});
  }
  for (const Value& each : packed["doubts"].list()) {
    const std::vector<std::string> parts = each.texts();
    result.doubts.push_back({parts.at(0), verdict_named(parts.at(1)), parts.at(2)});
  }
  for (const Value& each : packed["checks"].list()) {
    const std::vector<std::string> parts = each.texts();
    result.checks.push_back({parts.at(0), verdict_named(parts.at(1)), parts.at(2)});
  }
  for (const Value& each : packed["artifacts"].list()) {
    const std::vector<std::string> parts = each.texts();
    result.artifacts.push_back({parts.at(0), parts.at(1), parts.at(2)});
  }
  for (const Value& child : packed["children"].list())
    result.children.push_back(unpack_result(child));
  return result;
}

}  // namespace ikbench::runner
