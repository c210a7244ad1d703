#include "harness/records/journal.h"

#include <fmt/format.h>

#include <random>

#include "harness/base/digest.h"
#include "harness/base/text.h"

namespace ikbench::records {

evidence::Store::Sealed Journal::seal(const std::string& role, evidence::Draft draft) const {
  Value data = overlay(Value::Map{{"format", kRecordFormat}, {"role", role}}, citations_);
  for (auto& [key, value] : draft.data.map()) data.set(key, std::move(value));
  draft.data = std::move(data);
  return store_.seal(std::move(draft));
}

Written Journal::write(evidence::Store::Sealed sealed) {
  std::optional<std::string> id = sealed.id();
  try {
    store_.write(sealed);
  } catch (const std::runtime_error& error) {
    id.reset();
    // A full disk fails every record alike, so the first cause stands for them all.
    if (++lost_ == 1) faults_ = {store_.redactor().text(error.what()), ""};
    faults_.back() = count_of(lost_, "record") + " of this run could not be written";
  }
  return {std::move(sealed.record), id};
}

std::pair<const Value&, const Value&> Journal::prepare(
    evidence::Draft environment, const Plan& plan,
    const std::map<std::string, std::string>& labels) {
  std::random_device random;
  nonce_ = fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
  auto sealed_environment = seal("environment", std::move(environment));
  citations_.set("environment", sealed_environment.id());

  evidence::Draft draft{.kind = "manifest",
                        .claim_class = "derived",
                        .summary = fmt::format("The plan of {}: {} and {}", join(plan.suites, ", "),
                                               count_of(plan.cases.size(), "case"),
                                               count_of(plan.gates.size(), "gate")),
                        .started = started_,
                        .ended = std::chrono::system_clock::now(),
                        .data = plan.to_value()};
  draft.data.set("nonce", nonce_);
  draft.data.set("labels", Value::Map(labels.begin(), labels.end()));
  auto sealed_plan = seal("plan", std::move(draft));
  citations_.set("plan", sealed_plan.id());
  opening_.push_back(std::move(sealed_environment));
  opening_.push_back(std::move(sealed_plan));
  return {opening_.front().record, opening_.back().record};
}

void Journal::open() {
  for (evidence::Store::Sealed& sealed : std::exchange(opening_, {})) write(std::move(sealed));
}

void Journal::resume(const Value& plan, evidence::Timestamp started) {
  opening_.clear();
  started_ = started;
  nonce_ = plan["data"]["nonce"].text();
  citations_ =
      Value::Map{{"environment", plan["data"]["environment"]}, {"plan", plan["evidence_id"]}};
}

Written Journal::add(const std::string& role, evidence::Draft draft) {
  Written written = write(seal(role, std::move(draft)));
  if (written.id) ids_by_role_[role].push_back(*written.id);
  return written;
}

Written Journal::close(const JudgedRun& run, Value options) {
  evidence::Draft draft{
      .kind = "manifest",
      .claim_class = "derived",
      .summary = fmt::format("{}: {} of {}", name_of(run.outcome),
                             count_of(run.cases.size(), "case"), join(run.suites, ", ")),
      .started = started_,
      .ended = std::chrono::system_clock::now(),
      .limitations = run.limitations,
      .data = Value::Map{{"suites", run.suites},
                         {"labels", Value::Map(run.labels.begin(), run.labels.end())},
                         {"verdict", name_of(run.outcome)},
                         {"exit_code", run.exit_code},
                         {"options", std::move(options)},
                         {"duration", run.duration.count()},
                         {"unfinished", run.unfinished},
                         {"faults", run.faults},
                         {"cases", ids_by_role_["case"]},
                         {"children", ids_by_role_["child"]},
                         {"comparisons", ids_by_role_["comparison"]},
                         {"gates", ids_by_role_["gates"]}}};
  if (run.unfinished > 0) draft.missing.push_back(count_of(run.unfinished, "unfinished case"));
  if (lost_ > 0) draft.missing.push_back(count_of(lost_, "unwritten record"));
  return write(seal("run", std::move(draft)));
}

std::uint64_t Journal::seed_for(std::size_t case_index) const {
  return std::stoull(sha256_of(fmt::format("{}/{}", nonce_, case_index)).substr(0, 13), nullptr,
                     16);
}

}  // namespace ikbench::records
