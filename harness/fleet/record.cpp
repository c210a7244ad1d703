#include "harness/fleet/record.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/dates.h"
#include "harness/evidence/envelope.h"
#include "harness/evidence/index.h"
#include "harness/fleet/first_failure.h"
#include "harness/records/gates_record.h"
#include "harness/types/exit_codes.h"

namespace ikbench::fleet {
namespace {

using analysis::FleetMember;

std::string write(evidence::Store& store, const char* role, evidence::Draft draft) {
  draft.data = overlay(Value::Map{{"format", kRecordFormat}, {"role", role}}, draft.data);
  try {
    const evidence::Store::Sealed sealed = store.seal(std::move(draft));
    store.write(sealed);
    return sealed.id();
  } catch (const std::invalid_argument& error) {
    throw std::runtime_error(fmt::format("the fleet cannot be recorded: {}", error.what()));
  }
}

void restore_verdicts(JudgedRun& fleet, const Value& record, const evidence::Archive& archive) {
  const Value& data = record["data"];
  for (const std::string& id : data["gates"].texts())
    std::ranges::move(records::read_gates(archive.read(id)), std::back_inserter(fleet.gates));
  std::set<std::string> names;
  for (std::size_t i = 0; i < fleet.nodes.size(); ++i) {
    const Value& then = data["nodes"].list()[i];
    NodeReport& node = fleet.nodes[i];
    names.insert(node.name);
    node.is_bad = then["bad"].boolean();
    node.is_missing = then["missing"].boolean();
    node.first_failures = then["since"].texts();
  }
  if (!std::ranges::all_of(fleet.gates,
                           [&](const GateReport& gate) { return names.contains(gate.node); }))
    throw std::runtime_error("a verdict is of no node");
  fleet.suites = data["suites"].texts();
  fleet.limitations = record["limitations"].texts();
  fleet.ended = records::time_in(record["provenance"]["ended"]);
}

/// An older manifest holds the verdicts of the fleet and of its nodes, but not of their gates.
JudgedRun judge_gates_again(const Value& record, const std::vector<FleetMember>& members,
                            const analysis::KnownParameters& known) {
  const Value& options = record["data"]["options"];
  JudgedRun fleet =
      analysis::judge_fleet(members,
                            {static_cast<std::size_t>(options["allow_missing"].integer()),
                             options["allow_unproven"].boolean()},
                            known);
  add_first_failures(fleet, members, known);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Outcome then =
        records::outcome_named(record["data"]["nodes"].list()[i]["verdict"].text());
    NodeReport& node = fleet.nodes[i];
    if (then != node.outcome) node.is_bad = then == Outcome::Fail;
  }
  fleet.limitations.emplace_back(
      "this record holds the verdicts of the fleet and its nodes, but not those of the gates "
      "across "
      "nodes, which were judged again");
  return fleet;
}

JudgedRun replay(const Value& record, const evidence::Archive& archive,
                 const analysis::KnownParameters& known) {
  const Value& data = record["data"];
  const std::vector<FleetMember> members = members_in(record, archive);
  const bool is_whole = data["gates"].is_list();
  JudgedRun fleet =
      is_whole ? analysis::read_fleet(members) : judge_gates_again(record, members, known);
  if (is_whole) restore_verdicts(fleet, record, archive);
  bool has_lost_a_run = false;
  for (std::size_t i = 0; i < members.size(); ++i) {
    NodeReport& node = fleet.nodes[i];
    const Outcome then = records::outcome_named(data["nodes"].list()[i]["verdict"].text());
    const bool is_lost = members[i].archive && !node.run;
    node.outcome = is_lost && then != Outcome::Fail ? Outcome::Error : then;
    has_lost_a_run = has_lost_a_run || is_lost;
  }
  fleet.id = record["evidence_id"].text();
  fleet.duration = Seconds(data["duration"].number());
  fleet.outcome = records::outcome_named(data["verdict"].text());
  fleet.exit_code = static_cast<int>(data["exit_code"].integer());
  // No pass stands without its evidence.
  if (has_lost_a_run && fleet.outcome != Outcome::Fail && fleet.outcome != Outcome::Interrupted) {
    fleet.outcome = Outcome::Error;
    fleet.exit_code = kFault;
  }
  return fleet;
}

}  // namespace

std::string record_fleet(evidence::Store& store, const std::vector<FleetMember>& members,
                         const JudgedRun& fleet, const analysis::FleetRules& rules) {
  evidence::Draft draft{
      .kind = "manifest",
      .claim_class = "derived",
      .summary = fmt::format("{}: {} of {}", name_of(fleet.outcome),
                             count_of(members.size(), "node"), join(fleet.suites, ", ")),
      .started = fleet.ended,
      .ended = fleet.ended,
      .limitations = fleet.limitations};
  Value::List gates;
  for (evidence::Draft& part : records::draft_gates(fleet))
    gates.emplace_back(write(store, "gates", std::move(part)));
  Value::List nodes;
  Value::List runs;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const FleetMember& member = members[i];
    const NodeReport& node = fleet.nodes[i];
    nodes.emplace_back(Value::Map{{"name", member.node},
                                  {"run", member.archive ? Value(member.run) : Value()},
                                  {"absence", member.absence},
                                  {"verdict", name_of(node.outcome)},
                                  {"bad", node.is_bad},
                                  {"missing", node.is_missing},
                                  {"since", node.first_failures}});
    if (member.archive) runs.emplace_back(member.run);
    if (!member.archive) draft.missing.push_back(member.node);
  }
  draft.data = Value::Map{{"suites", fleet.suites},
                          {"verdict", name_of(fleet.outcome)},
                          {"exit_code", fleet.exit_code},
                          {"duration", fleet.duration.count()},
                          {"options", Value::Map{{"allow_missing", rules.allowed_missing},
                                                 {"allow_unproven", rules.allow_unproven}}},
                          {"nodes", std::move(nodes)},
                          {"runs", std::move(runs)},
                          {"gates", std::move(gates)}};
  return write(store, "fleet", std::move(draft));
}

JudgedRun replay_fleet(const Value& record, const evidence::Archive& archive,
                       const analysis::KnownParameters& known) {
  const auto refusal = [&](const std::string& why, const char* fix) {
    return Mistake(fmt::format("cannot read the fleet {}: {}", record["evidence_id"].text(), why),
                   fix);
  };
  if (record["data"]["format"].number_or_none() > kRecordFormat)
    throw refusal("a later version of ikbench wrote it", "read it with that version");
  try {
    return replay(record, archive, known);
  } catch (const std::runtime_error& error) {
    throw refusal(error.what(), "`ikbench fleet` with its id judges its runs again");
  }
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

std::optional<Value> latest_fleet(const evidence::Archive& archive) {
  const std::string now =
      evidence::format_time(std::chrono::system_clock::now() + evidence::kClockSlack);
  const evidence::Listing fleets =
      evidence::list_records(archive, {.roles = {"fleet"}, .before = now, .limit = 1});
  if (fleets.entries.empty()) return std::nullopt;
  const evidence::Entry& fleet = fleets.entries.front();
  Value record = archive.read(fleet.id);
  const std::vector<evidence::Entry> runs = evidence::list_runs(archive);
  if (runs.empty() || runs.front().ended <= fleet.ended ||
      std::ranges::count(record["data"]["runs"].texts(), runs.front().id) > 0)
    return record;
  return std::nullopt;
}

}  // namespace ikbench::fleet
