#include "harness/records/gates_record.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <span>
#include <string_view>

namespace ikbench::records {
namespace {

/// A quarter of a record's limit, which leaves room for escapes.
constexpr std::size_t kLargestPart = 16 << 20;

/// By node and case.
using EvidenceIds =
    std::map<std::pair<std::string_view, std::string_view>, std::optional<std::string>>;

std::size_t size_of(const GateReport& gate) {
  constexpr std::size_t kKeysAndIndentation = 600;
  return kKeysAndIndentation + gate.name.size() + gate.case_id.value_or("").size() +
         gate.reason.size() + gate.text.size() + gate.position.file.size();
}

/// JSON has no infinity, which a change from zero is.
Value store(std::optional<double> number) {
  return number && std::isinf(*number) ? Value(*number > 0 ? "+inf" : "-inf") : Value(number);
}

Value store(const Figure& change) {
  return Value::Map{
      {"value", store(change.value)},
      {"n", change.n},
      {"ci95", change.has_interval ? Value::List{store(change.low), store(change.high)} : Value()}};
}

std::optional<Figure> restore_change(const Value& stored) {
  if (stored.is_null()) return std::nullopt;
  const auto number = [](const Value& each) {
    return each.is_text() ? std::optional(each.text() == "+inf" ? HUGE_VAL : -HUGE_VAL)
                          : each.number_or_none();
  };
  Figure change{number(stored["value"]).value_or(0), stored["n"].integer(),
                stored["ci95"].is_list()};
  if (change.has_interval) {
    change.low = number(stored["ci95"].list().at(0));
    change.high = number(stored["ci95"].list().at(1));
  }
  return change;
}

evidence::Draft draft_part(std::span<const GateReport> gates, std::size_t part,
                           const EvidenceIds& ids) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{.kind = "gates", .claim_class = "inferred", .started = now, .ended = now};
  std::map<Verdict, std::size_t> counts;
  Value::List verdicts;
  for (const GateReport& gate : gates) {
    ++counts[gate.verdict];
    const auto id = gate.case_id ? ids.find({gate.node, *gate.case_id}) : ids.end();
    verdicts.emplace_back(Value::Map{{"name", gate.name},
                                     {"case", gate.case_id},
                                     {"evidence_id", id == ids.end() ? std::nullopt : id->second},
                                     {"verdict", name_of(gate.verdict)},
                                     {"reason", gate.reason},
                                     {"margin", gate.margin},
                                     {"change", gate.change ? store(*gate.change) : Value()},
                                     {"optional", gate.optional},
                                     {"text", gate.text},
                                     {"file", gate.position.file},
                                     {"line", gate.position.line},
                                     {"column", gate.position.column}});
    if (!gate.node.empty()) verdicts.back().set("node", gate.node);
    if (gate.verdict == Verdict::NotRun &&
        (draft.missing.empty() || draft.missing.back() != gate.name)) {
      draft.missing.push_back(gate.name);
    }
  }
  draft.summary =
      fmt::format("{} PASS, {} FAIL, {} UNPROVEN, {} NOT RUN", counts[Verdict::Pass],
                  counts[Verdict::Fail], counts[Verdict::Unproven], counts[Verdict::NotRun]);
  draft.data.set("part", part);
  draft.data.set("verdicts", std::move(verdicts));
  return draft;
}

}  // namespace

std::vector<evidence::Draft> draft_gates(const JudgedRun& run) {
  EvidenceIds ids;
  for (const CaseReport& report : run.cases) ids[{report.node, report.id}] = report.evidence_id;
  std::vector<evidence::Draft> drafts;
  std::span<const GateReport> rest = run.gates;
  do {
    std::size_t count = 0;
    for (std::size_t size = 0; count < rest.size() && size < kLargestPart; ++count)
      size += size_of(rest[count]);
    drafts.push_back(draft_part(rest.first(count), drafts.size(), ids));
    rest = rest.subspan(count);
  } while (!rest.empty());
  return drafts;
}

std::vector<GateReport> read_gates(const Value& record) {
  std::vector<GateReport> gates;
  for (const Value& stored : record["data"]["verdicts"].list()) {
    gates.push_back(
        {.name = stored["name"].text(),
         .case_id = stored["case"].text_or_none(),
         .verdict = verdict_named(stored["verdict"].text()),
         .reason = stored["reason"].text(),
         .optional = stored["optional"].boolean(),
         .text = stored["text"].text(),
         .position = {stored["file"].text(), static_cast<std::size_t>(stored["line"].integer()),
                      static_cast<std::size_t>(stored["column"].integer())},
         .margin = stored["margin"].number_or_none(),
         .change = restore_change(stored["change"]),
         .node = stored["node"].text_or_none().value_or("")});
  }
  return gates;
}

}  // namespace ikbench::records
