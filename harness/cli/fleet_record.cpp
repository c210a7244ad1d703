#include "harness/cli/fleet_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/core/text.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/index.h"

namespace ikbench::cli {

using analysis::FleetMember;

evidence::Draft draft_fleet(const std::vector<FleetMember>& members, const JudgedRun& fleet,
                            const analysis::FleetRules& rules) {
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{
      .kind = "manifest",
      .claim_class = "derived",
      .summary = fmt::format("{}: {} of {}", name_of(fleet.outcome),
                             count_of(members.size(), "node"), join(fleet.suites, ", ")),
      .started = now,
      .ended = now};
  Value::List nodes;
  Value::List runs;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FleetMember& member = members[i];
    nodes.emplace_back(Value::Map{{"name", member.node},
                                  {"run", member.archive ? Value(member.run) : Value()},
                                  {"absence", member.absence},
                                  {"verdict", name_of(fleet.nodes[i].outcome)}});
    if (member.archive) runs.emplace_back(member.run);
    if (!member.archive) draft.missing.push_back(member.node);
  }
  draft.data = Value::Map{{"format", kRecordFormat},
                          {"role", "fleet"},
                          {"verdict", name_of(fleet.outcome)},
                          {"exit_code", fleet.exit_code},
                          {"duration", fleet.duration.count()},
                          {"options", Value::Map{{"allow_missing", rules.allowed_missing},
                                                 {"allow_unproven", rules.allow_unproven}}},
                          {"nodes", std::move(nodes)},
                          {"runs", std::move(runs)}};
  return draft;
}

std::vector<FleetMember> members_in(const Value& record, const evidence::Archive& archive) {
  std::vector<FleetMember> members;
  for (const Value& node : record["data"]["nodes"].list()) {
    members.push_back({node["name"].text(),
                       node["run"].is_null() ? std::nullopt : std::optional(archive),
                       node["run"].text_or_none().value_or(""), node["absence"].text()});
  }
  return members;
}

analysis::FleetRules rules_in(const Value& record) {
  const Value& options = record["data"]["options"];
  return {static_cast<std::size_t>(options["allow_missing"].integer()),
          options["allow_unproven"].boolean()};
}

std::optional<Value> latest_fleet_with(const std::string& run, const evidence::Archive& archive) {
  const evidence::Listing fleets =
      evidence::list_records(archive, {.roles = {"fleet"}, .limit = 1});
  if (fleets.entries.empty()) return std::nullopt;
  Value record = archive.read(fleets.entries.front().id);
  if (std::ranges::count(record["data"]["runs"].texts(), run) == 0) return std::nullopt;
  return record;
}

}  // namespace ikbench::cli
