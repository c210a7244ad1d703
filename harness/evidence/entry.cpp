#include "harness/evidence/entry.h"

#include <algorithm>

#include "harness/base/text.h"
#include "harness/evidence/citations.h"
#include "harness/evidence/dates.h"
#include "harness/evidence/envelope.h"
#include "harness/os/descriptor.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

std::string text_of(const Json& value) {
  constexpr std::size_t kLongest = 1000;
  return value.is_string() ? shorten(as_text(value), kLongest) : "";
}

/// A run that was cut short must still be found, or `latest` would quietly mean an earlier one.
bool starts_like_a_run(const fs::path& file) {
  try {
    std::string head = fs::is_regular_file(file) ? read_file(file, 8192) : "";
    std::erase_if(head, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
    return head.find(R"("role":"run")") != std::string::npos;
  } catch (const std::system_error&) {
    return false;
  }
}

void add_plan(const Json& data, Entry& entry) {
  entry.plan = entry.id;
  entry.suites = entry.labels = "\n";
  for (const Json& suite : items_of(lookup(data, "suites"))) entry.suites += text_of(suite) + "\n";
  for (const auto& [name, value] : members_of(lookup(data, "labels")))
    entry.labels += name + "=" + text_of(value) + "\n";
}

}  // namespace

std::string Entry::node() const {
  constexpr std::string_view kLead = "\nnode=";
  const std::size_t at = labels.find(kLead);
  return at == labels.npos ? "" : split(labels.substr(at + kLead.size()), '\n').front();
}

Entry read_entry(const std::string& id, const fs::path& file) {
  return entry_for(id, file, inspect_record(file));
}

Entry entry_for(const std::string& id, const fs::path& file, const Inspection& inspection) {
  const auto& [record, fault] = inspection;
  Entry entry{.id = id,
              .ended = text_of(lookup(record, "provenance", "ended")),
              .kind = text_of(lookup(record, "kind")),
              .tool = text_of(lookup(record, "provenance", "tool")),
              .role = text_of(role_of(record)),
              .gpu = text_of(lookup(record, "identity", "gpu", "name")),
              .model = text_of(lookup(record, "identity", "model", "id")),
              .summary = text_of(lookup(record, "summary")),
              .fault = fault};
  const FileTimes times = times_of(file);
  if (entry.ended > format_time(times.changed + kClockSlack))
    entry.ended = format_time(times.changed);
  if (entry.ended.empty() || !fault.empty())
    entry.ended = std::max(entry.ended, format_time(times.written));
  if (!fault.empty()) {
    // Nothing that it says may hide it from `latest`.
    const bool is_run = record.is_null()
                            ? starts_like_a_run(file)
                            : find_member(lookup(record, "data"), "exit_code") != nullptr;
    if (is_run) entry.role = "run";
    if (entry.role != "run") entry.plan = text_of(lookup(record, "data", "plan"));
    return entry;
  }
  if (!is_ours(record)) return entry;
  const Json& data = lookup(record, "data");
  entry.status =
      text_of(lookup(data, entry.role == "run" || entry.role == "fleet" ? "verdict" : "status"));
  entry.case_id = text_of(lookup(data, "case"));
  entry.plan = text_of(lookup(data, "plan"));
  entry.command = text_of(lookup(data, "options", "command"));
  if (entry.role == "plan") add_plan(data, entry);
  return entry;
}

}  // namespace ikbench::evidence
