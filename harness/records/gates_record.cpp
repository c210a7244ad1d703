#include "harness/records/gates_record.h"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <span>
#include <string_view>

#include "harness/base/fields.h"
#include "harness/base/lists.h"
#include "harness/records/result_fields.h"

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
         gate.reason.size() + gate.text.size() + gate.consequence.reason.size() +
         gate.position.file.size();
}

/// JSON has no infinity, which a change from zero is.
Json store(std::optional<double> number) {
  return number && std::isinf(*number) ? Json(*number > 0 ? "+inf" : "-inf") : Json(number);
}

Json store_change(const std::optional<Figure>& known) {
  if (!known) return {};
  const Figure& change = *known;
  return Json{{"value", store(change.value)},
              {"n", change.n},
              {"ci95", change.has_interval ? Json::array({store(change.low), store(change.high)})
                                           : Json()}};
}

std::optional<Figure> restore_change(const Json& stored) {
  if (stored.is_null()) return std::nullopt;
  const auto number = [](const Json& each) {
    return each.is_string() ? std::optional(as_text(each) == "+inf" ? HUGE_VAL : -HUGE_VAL)
                            : optional_number(each);
  };
  Figure change{number(lookup(stored, "value")).value_or(0), as_integer(stored, "n"),
                lookup(stored, "ci95").is_array()};
  if (change.has_interval) {
    change.low = number(as_list(stored, "ci95").at(0));
    change.high = number(as_list(stored, "ci95").at(1));
  }
  return change;
}

struct StoredVerdict {
  GateReport gate;
  /// The record of its case.
  std::optional<std::string> evidence_id;
};

void fields(auto& field, StoredVerdict& stored) {
  GateReport& gate = stored.gate;
  field("name", gate.name);
  field("case", gate.case_id);
  field("evidence_id", stored.evidence_id);
  field("verdict", gate.verdict);
  field("reason", gate.reason);
  field("margin", gate.margin);
  field.converted("change", gate.change, store_change, restore_change);
  field("optional", gate.optional);
  field("text", gate.text);
  field("file", gate.position.file);
  field("line", gate.position.line);
  field("column", gate.position.column);
  field.sparse("node", gate.node);
  fields(field, gate.consequence);
  field.sparse("tolerance", gate.tolerance);
}

evidence::Draft draft_part(std::span<const GateReport> gates, std::size_t part,
                           const EvidenceIds& ids) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{.kind = "gates", .claim_class = "inferred", .started = now, .ended = now};
  std::map<Verdict, std::size_t> counts;
  Json::array_t verdicts;
  for (const GateReport& gate : gates) {
    ++counts[gate.verdict];
    const auto id = gate.case_id ? ids.find({gate.node, *gate.case_id}) : ids.end();
    verdicts.push_back(encode(StoredVerdict{gate, id == ids.end() ? std::nullopt : id->second}));
    if (gate.verdict == Verdict::NotRun &&
        (draft.missing.empty() || draft.missing.back() != gate.name)) {
      draft.missing.push_back(gate.name);
    }
  }
  draft.summary =
      fmt::format("{} PASS, {} FAIL, {} UNPROVEN, {} NOT RUN", counts[Verdict::Pass],
                  counts[Verdict::Fail], counts[Verdict::Unproven], counts[Verdict::NotRun]);
  draft.data["part"] = part;
  draft.data["verdicts"] = std::move(verdicts);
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

std::vector<GateReport> read_gates(const Json& record) {
  return list_of(decode<std::vector<StoredVerdict>>(lookup(record, "data", "verdicts")),
                 &StoredVerdict::gate);
}

}  // namespace ikbench::records
