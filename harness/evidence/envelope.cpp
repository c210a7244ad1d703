#include "harness/evidence/envelope.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <map>
#include <set>
#include <stdexcept>

#include <unistd.h>
#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/schema.h"
#include "harness/os/long_file.h"

namespace ikbench::evidence {
namespace {

constexpr std::size_t kLongestSummary = 600;

[[noreturn]] void refuse(const std::string& problem) {
  throw std::invalid_argument(printable(problem));
}

bool is_deeper_than(const Json& value, std::size_t levels) {
  if (!value.is_array() && !value.is_object()) return false;
  if (levels == 0) return true;
  const auto too_deep = [&](const Json& inner) { return is_deeper_than(inner, levels - 1); };
  return value.is_array() ? std::ranges::any_of(as_list(value), too_deep)
                          : std::ranges::any_of(as_map(value), too_deep, &JsonMember::second);
}

void check(const Draft& draft) {
  if (!is_listed("kind", draft.kind)) {
    refuse(fmt::format("'{}' is not a kind of record", draft.kind));
  }
  if (!is_listed("claim_class", draft.claim_class)) {
    refuse(fmt::format("'{}' is not a claim class", draft.claim_class));
  }
  if (!draft.data.is_null() && !draft.data.is_object()) refuse("a record's data must be a map");
  if (is_deeper_than(draft.data, kDeepestJson - 1) ||
      is_deeper_than(draft.identity, kDeepestJson - 1)) {
    refuse(fmt::format("a record may have at most {} levels", kDeepestJson));
  }
}

/// Redaction and repair can make two keys the same, and a record with such a pair cannot be read.
void number_repeated_keys(JsonMembers& members) {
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

bool has_sound_keys(const Json::object_t& map) {
  thread_local std::vector<std::string_view> keys;
  keys.clear();
  for (const auto& [key, member] : map) {
    if (find_invalid_utf8(key)) return false;
    keys.emplace_back(key);
  }
  std::ranges::sort(keys);
  return std::ranges::adjacent_find(keys) == keys.end();
}

/// Makes the value what reading its JSON back would give.
void normalise(Json& value) {
  if (value.is_number_float()) {
    if (!std::isfinite(as_number(value))) value = nullptr;
  } else if (value.is_string()) {
    if (find_invalid_utf8(as_text(value))) value = repair_utf8(as_text(value));
  } else if (value.is_array()) {
    for (Json& item : as_list(value)) normalise(item);
  } else if (value.is_object()) {
    for (auto& [key, member] : as_map(value)) normalise(member);
    if (has_sound_keys(as_map(value))) return;
    JsonMembers members = take_members(std::move(value));
    for (auto& [key, member] : members) key = repair_utf8(key);
    number_repeated_keys(members);
    value = map_of(std::move(members));
  }
}

Json metric_rows(const std::vector<MetricRow>& metrics, const Redactor& redactor) {
  Json::array_t rows;
  for (const MetricRow& metric : metrics) {
    Json& row = rows.emplace_back(map_with_room(6));
    row["name"] = redactor.name(metric.name);
    row["value"] = metric.value;
    row["unit"] = redactor.name(metric.unit);
    row["stat"] = redactor.name(metric.stat);
    if (metric.n) row["n"] = *metric.n;
    row["ci95"] = metric.has_interval ? Json::array({metric.low, metric.high}) : Json();
  }
  return rows;
}

bool is_file_name(const std::string& name) {
  return !name.empty() && name.size() <= NAME_MAX && name != "." && name != ".." &&
         name.find('/') == std::string::npos && printable(name) == name;
}

/// Redacts it where it lies, and gives its row.
Json seal_file(const Artifact& artifact, const Redactor& redactor) {
  const int descriptor = ::fileno(artifact.file.get());
  off_t size = 0;
  for_each_piece(*artifact.file, [&](std::string& piece, off_t at) {
    const std::string before = piece;
    redactor.mask(piece);
    if (piece != before &&
        ::pwrite(descriptor, piece.data(), piece.size(), at) != std::ssize(piece))
      refuse(fmt::format("the file of the artifact '{}' cannot be redacted", artifact.name));
    size += std::ssize(piece);
  });
  return Json{{"path", artifact.name},
              {"sha256", sha256_of_file(fmt::format("/proc/self/fd/{}", descriptor))},
              {"bytes", size}};
}

Json artifact_rows(std::vector<Artifact>& artifacts, const Redactor& redactor) {
  std::set<std::string_view> taken{kRecordFile};
  Json::array_t rows;
  for (Artifact& artifact : artifacts) {
    artifact.name = redactor.name(artifact.name);
    if (!is_file_name(artifact.name) || !taken.insert(artifact.name).second) {
      refuse(fmt::format("an artifact needs a file name of its own, not '{}'", artifact.name));
    }
    // Readers would look for it outside the record's folder.
    if (artifact.role == "input") refuse("a stored artifact cannot have the role 'input'");
    artifact.content = redactor.file(std::move(artifact.content));
    Json& row = rows.emplace_back(artifact.file ? seal_file(artifact, redactor)
                                                : Json{{"path", artifact.name},
                                                       {"sha256", sha256_of(artifact.content)},
                                                       {"bytes", artifact.content.size()}});
    if (!artifact.role.empty()) row["role"] = redactor.name(artifact.role);
  }
  return rows;
}

/// Redacted, each once, in the order given.
std::vector<std::string> distinct(const std::vector<std::string>& texts, const Redactor& redactor) {
  std::set<std::string> seen;
  auto result = list_of(texts, [&](auto& text) { return repair_utf8(redactor.text(text)); });
  std::erase_if(result, [&](const std::string& text) { return !seen.insert(text).second; });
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

Json make_record(Draft& draft, const Maker& maker, const Redactor& redactor) {
  check(draft);
  std::vector<std::string> missing = distinct(draft.missing, redactor);
  std::ranges::sort(missing);

  Json record = map_with_room(12);
  record["schema"] = "inferencekit.evidence.v2";
  record["kind"] = draft.kind;
  record["claim_class"] = draft.claim_class;
  // Cutting first could leave half a secret, which redaction would not know.
  record["summary"] = shorten(repair_utf8(redactor.text(draft.summary)), kLongestSummary);
  record["identity"] = redactor.tree(complete_identity(draft.identity));
  record["provenance"] = Json{{"tool", "ikbench"},
                              {"tool_version", maker.tool_version},
                              {"argv_digest", maker.argv_digest},
                              {"started", format_time(draft.started)},
                              {"ended", format_time(draft.ended)}};
  record["metrics"] = metric_rows(draft.metrics, redactor);
  record["artifacts"] = artifact_rows(draft.artifacts, redactor);
  record["coverage"] = Json{{"complete", missing.empty()}, {"missing", missing}};
  record["limitations"] = distinct(draft.limitations, redactor);
  record["data"] = draft.data.is_null() ? Json::object() : redactor.tree(std::move(draft.data));
  normalise(record);

  std::string id = "ev_" + sha256_of(canonical_json(record));
  JsonMembers members = take_members(std::move(record));
  members.emplace(members.begin() + 1, "evidence_id", std::move(id));
  return map_of(std::move(members));
}

}  // namespace ikbench::evidence
