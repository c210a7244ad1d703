#include "harness/evidence/envelope.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/identity.h"

namespace ikbench::evidence {
namespace {

constexpr std::size_t kLongestSummary = 600;

constexpr std::string_view kKinds[] = {
    "environment",     "roofline",        "ceiling",         "benchmark",          "nsys_capture",
    "nsys_timeline",   "ncu_capture",     "ncu_kernels",     "correctness",        "comparison",
    "serve_benchmark", "capacity",        "gates",           "quality_trajectory", "quality_task",
    "manifest",        "clip_benchmark",  "clip_gates",      "clip_quality",       "clip_steps",
    "image_benchmark", "audio_benchmark", "rocprof_capture", "rocprof_summary"};
constexpr std::string_view kClaimClasses[] = {"observed", "derived", "inferred"};

[[noreturn]] void refuse(const std::string& problem) {
  throw std::invalid_argument(printable(problem));
}

bool is_deeper_than(const Value& value, std::size_t levels) {
  if (!value.is_list() && !value.is_map()) return false;
  if (levels == 0) return true;
  const auto too_deep = [&](const Value& inner) { return is_deeper_than(inner, levels - 1); };
  return value.is_list() ? std::ranges::any_of(value.list(), too_deep)
                         : std::ranges::any_of(value.map(), too_deep, &Value::Member::second);
}

void check(const Draft& draft) {
  if (std::ranges::count(kKinds, draft.kind) == 0) {
    refuse(fmt::format("'{}' is not a kind of record", draft.kind));
  }
  if (std::ranges::count(kClaimClasses, draft.claim_class) == 0) {
    refuse(fmt::format("'{}' is not a claim class", draft.claim_class));
  }
  if (!draft.data.is_null() && !draft.data.is_map()) refuse("a record's data must be a map");
  if (is_deeper_than(draft.data, kDeepestJson - 1) ||
      is_deeper_than(draft.identity, kDeepestJson - 1)) {
    refuse(fmt::format("a record may have at most {} levels", kDeepestJson));
  }
}

/// Redaction and repair can make two keys the same, and a record with such a pair cannot be read.
void number_repeated_keys(Value::Map& members) {
  std::map<std::string, int> uses;
  for (auto& member : members) {
    const std::string key = member.first;
    int& count = uses[key];
    if (++count == 1) continue;
    do member.first = fmt::format("{} ({})", key, count++);
    while (!uses.emplace(member.first, 1).second);
    --count;
  }
}

/// Makes the value what reading its JSON back would give.
void normalise(Value& value) {
  if (value.type() == Value::Type::Real) {
    if (!std::isfinite(value.number())) value = nullptr;
  } else if (value.is_text()) {
    if (find_invalid_utf8(value.text())) value = repair_utf8(value.text());
  } else if (value.is_list()) {
    for (Value& item : value.list()) normalise(item);
  } else if (value.is_map()) {
    for (auto& [key, member] : value.map()) {
      if (find_invalid_utf8(key)) key = repair_utf8(key);
      normalise(member);
    }
    number_repeated_keys(value.map());
  }
}

Value metric_rows(const std::vector<MetricRow>& metrics, const Redactor& redactor) {
  Value::List rows;
  for (const MetricRow& metric : metrics) {
    Value& row = rows.emplace_back(Value::Map{{"name", redactor.name(metric.name)},
                                              {"value", metric.value},
                                              {"unit", redactor.name(metric.unit)},
                                              {"stat", redactor.name(metric.stat)}});
    if (metric.n) row.set("n", *metric.n);
    row.set("ci95", metric.has_interval ? Value(Value::List{metric.low, metric.high}) : Value());
  }
  return rows;
}

bool is_file_name(const std::string& name) {
  return !name.empty() && name.size() <= NAME_MAX && name != "." && name != ".." &&
         name.find('/') == std::string::npos && printable(name) == name;
}

Value artifact_rows(std::vector<Artifact>& artifacts, const Redactor& redactor) {
  std::set<std::string_view> taken{kRecordFile};
  Value::List rows;
  for (Artifact& artifact : artifacts) {
    artifact.name = redactor.name(artifact.name);
    if (!is_file_name(artifact.name) || !taken.insert(artifact.name).second) {
      refuse(fmt::format("an artifact needs a file name of its own, not '{}'", artifact.name));
    }
    // Readers would look for it outside the record's folder.
    if (artifact.role == "input") refuse("a stored artifact cannot have the role 'input'");
    artifact.content = redactor.file(std::move(artifact.content));
    Value& row = rows.emplace_back(Value::Map{{"path", artifact.name},
                                              {"sha256", sha256_of(artifact.content)},
                                              {"bytes", artifact.content.size()}});
    if (!artifact.role.empty()) row.set("role", redactor.name(artifact.role));
  }
  return rows;
}

/// Redacted, each once, in the order given.
std::vector<std::string> distinct(const std::vector<std::string>& texts, const Redactor& redactor) {
  std::set<std::string> seen;
  std::vector<std::string> result;
  for (const std::string& text : texts) {
    std::string clean = repair_utf8(redactor.text(text));
    if (seen.insert(clean).second) result.push_back(std::move(clean));
  }
  return result;
}

}  // namespace

std::string format_time(Timestamp time) {
  const auto seconds = std::chrono::floor<std::chrono::seconds>(time);
  const auto fraction = std::chrono::floor<std::chrono::milliseconds>(time - seconds);
  return fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z",
                     fmt::gmtime(std::chrono::system_clock::to_time_t(seconds)), fraction.count());
}

Maker::Maker(const Provenance& provenance)
    : tool_version(provenance.tool_version),
      argv_digest("sha256:" + sha256_of(canonical_json(provenance.arguments))) {}

Value make_record(Draft& draft, const Maker& maker, const Redactor& redactor) {
  check(draft);
  std::vector<std::string> missing = distinct(draft.missing, redactor);
  std::ranges::sort(missing);

  Value record;
  record.set("schema", "inferencekit.evidence.v2");
  record.set("kind", draft.kind);
  record.set("claim_class", draft.claim_class);
  // Cutting first could leave half a secret, which redaction would not know.
  record.set("summary", shorten(repair_utf8(redactor.text(draft.summary)), kLongestSummary));
  record.set("identity", redactor.tree(complete_identity(draft.identity)));
  record.set("provenance", Value::Map{{"tool", "ikbench"},
                                      {"tool_version", maker.tool_version},
                                      {"argv_digest", maker.argv_digest},
                                      {"started", format_time(draft.started)},
                                      {"ended", format_time(draft.ended)}});
  record.set("metrics", metric_rows(draft.metrics, redactor));
  record.set("artifacts", artifact_rows(draft.artifacts, redactor));
  record.set("coverage", Value::Map{{"complete", missing.empty()}, {"missing", missing}});
  record.set("limitations", distinct(draft.limitations, redactor));
  record.set("data", draft.data.is_null() ? Value::Map() : redactor.tree(std::move(draft.data)));
  normalise(record);

  std::string id = "ev_" + sha256_of(canonical_json(record));
  record.map().emplace(record.map().begin() + 1, "evidence_id", std::move(id));
  return record;
}

}  // namespace ikbench::evidence
