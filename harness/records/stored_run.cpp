#include "harness/records/stored_run.h"

#include <fmt/format.h>

#include "harness/base/mistake.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/dates.h"
#include "harness/records/case_record.h"
#include "harness/records/comparison_record.h"
#include "harness/records/gates_record.h"

namespace ikbench::records {
namespace {

/// A record with a sound id may still come from anywhere.
template <typename Steps>
auto understand(const Value& manifest, const Steps& steps) {
  const auto refusal = [&](const std::string& why, const char* fix) {
    return Mistake(fmt::format("cannot read the run {}: {}", manifest["evidence_id"].text(), why),
                   fix);
  };
  const Value& format = manifest["data"]["format"];
  if (format.is_number() && format.number() > kRecordFormat)
    throw refusal("a later version of ikbench wrote it", "read it with that version");
  try {
    return steps();
  } catch (const Mistake&) {
    throw;
  } catch (const std::exception& error) {
    throw refusal(error.what(), "measure again");
  }
}

}  // namespace

Outcome outcome_named(const std::string& name) {
  for (int i = 0; i <= static_cast<int>(Outcome::Interrupted); ++i) {
    if (name_of(static_cast<Outcome>(i)) == name) return static_cast<Outcome>(i);
  }
  throw std::runtime_error("its verdict is unknown");
}

std::chrono::system_clock::time_point time_in(const Value& text) {
  return evidence::parse_time(text.text());
}

StoredRun open_run(const Value& environment, const Value& plan) {
  StoredRun stored{Plan::from_value(plan["data"]), environment["data"]};
  stored.plan_id = plan["evidence_id"].text();
  for (const Value& row : environment["metrics"].list()) {
    if (row["name"] == Value("cpu_count")) stored.machine.set("cpu_count", row["value"]);
  }
  stored.machine.set("version", environment["provenance"]["tool_version"]);
  JudgedRun& run = stored.run;
  run.suites = stored.plan.suites;
  for (const auto& [name, value] : plan["data"]["labels"].map()) run.labels[name] = value.text();
  for (const PlannedGate& gate : stored.plan.gates) run.deselected += gate.deselected;
  run.machine = environment["summary"].text();
  run.limitations = environment["limitations"].texts();
  return stored;
}

StoredRun open_run(const evidence::Archive& archive, const Value& manifest) {
  return understand(manifest, [&] {
    return open_run(archive.read(manifest["data"]["environment"].text()),
                    archive.read(manifest["data"]["plan"].text()));
  });
}

void read_results(StoredRun& stored, const evidence::Archive& archive, const Value& manifest) {
  understand(manifest, [&] {
    const Value& data = manifest["data"];
    JudgedRun& run = stored.run;
    for (const std::string& id : data["cases"].texts())
      run.cases.push_back(read_case(archive.read(id), stored.plan));
    run.limitations = manifest["limitations"].texts();
    for (const std::string& id : data["comparisons"].texts())
      run.comparisons.push_back(read_comparison(archive.read(id)));
    for (const std::string& id : data["gates"].texts()) {
      for (GateReport& gate : read_gates(archive.read(id))) run.gates.push_back(std::move(gate));
    }
    run.id = manifest["evidence_id"].text();
    run.duration = Seconds(data["duration"].number());
    run.ended = time_in(manifest["provenance"]["ended"]);
    run.paused = evidence::pause_of(manifest);
    run.unfinished = static_cast<std::size_t>(data["unfinished"].integer());
    run.faults = data["faults"].texts();
    run.outcome = outcome_named(data["verdict"].text());
    run.exit_code = static_cast<int>(data["exit_code"].integer());
  });
}

StoredRun read_run(const evidence::Archive& archive, const Value& manifest) {
  StoredRun stored = open_run(archive, manifest);
  read_results(stored, archive, manifest);
  return stored;
}

ReadRun attempt_to_read_run(const evidence::Archive& archive, const std::string& id) {
  try {
    return {read_run(archive, archive.read(id))};
  } catch (const Mistake& mistake) {
    return {std::nullopt, mistake.what()};
  }
}

std::vector<std::string> records_of(const Value& manifest) {
  std::vector<std::string> ids = evidence::parts_of(manifest);
  ids.push_back(manifest["evidence_id"].text());
  return ids;
}

}  // namespace ikbench::records
