#include "reporters/console/record.h"

#include <fmt/format.h>
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/types/figure.h"
#include "reporters/layout.h"

namespace ikbench::reporters {
namespace {

// Another tool's record may hold anything anywhere, so nothing here relies on a type.

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostParts = 20;

std::string plain(const Value& value) {
  if (value.is_null()) return "";
  return shorten(value.is_text() ? value.text() : canonical_json(value), 1000);
}

std::optional<double> number_in(const Value& value) {
  return value.is_number() ? std::optional(value.number()) : std::nullopt;
}

/// "name H100, count 8": those that are known.
std::string members_of(const Value& map) {
  if (!map.is_map()) return plain(map);
  std::vector<std::string> parts;
  for (const auto& [key, value] : map.map()) {
    if (!value.is_null() && value != Value(Value::Map())) parts.push_back(key + " " + plain(value));
  }
  return join(parts, ", ");
}

std::string heading_of(const Value& record, bool is_ours, const std::string& role) {
  const Value& provenance = record["provenance"];
  Rows rows{
      {"Id", plain(record["evidence_id"])},
      {"Summary", plain(record["summary"])},
      {"Kind", fmt::format("{}{}, {}", plain(record["kind"]), role.empty() ? "" : " (" + role + ")",
                           plain(record["claim_class"]))},
      {"Made by", fmt::format("{} {}, as {}", plain(provenance["tool"]),
                              plain(provenance["tool_version"]), plain(record["schema"]))},
      {"When", plain(provenance["started"]) + " to " + plain(provenance["ended"])}};
  const Value data = is_ours ? record["data"] : Value();
  for (const auto& [title, value] : {std::pair("GPU", &record["identity"]["gpu"]),
                                     {"Engine", &record["identity"]["engine"]},
                                     {"Model", &record["identity"]["model"]},
                                     {"Workload", &record["identity"]["workload"]},
                                     {"Subject", &data["subject"]},
                                     {"Settings", &data["requested"]["parameters"]},
                                     {"Labels", &data["labels"]},
                                     {"Machine", &data["environment"]},
                                     {"Plan", &data["plan"]}}) {
    if (std::string text = members_of(*value); !text.empty()) rows.push_back({title, text});
  }
  return tabulate(rows, 0);
}

std::vector<std::string> metric_row(const Value& metric) {
  std::string figure = metric["value"].is_null() ? "not measured" : plain(metric["value"]);
  if (const auto value = number_in(metric["value"])) {
    const Value::List& ends = items_of(metric["ci95"]);
    Figure read{.value = *value, .has_interval = ends.size() == 2};
    if (read.has_interval) {
      read.low = number_in(ends[0]);
      read.high = number_in(ends[1]);
    }
    figure = format_figure(read, shorten(plain(metric["unit"]), 20));
  }
  if (!metric["n"].is_null()) figure += ", n = " + plain(metric["n"]);
  return {shorten(plain(metric["name"]), 40), shorten(plain(metric["subject"]), 30),
          shorten(plain(metric["stat"]), 12), figure};
}

std::string section(const char* title, const Rows& rows) {
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, tabulate(rows, 2));
}

Rows lines_of(const Value& list) {
  Rows rows;
  for (const Value& item : items_of(list)) rows.push_back({plain(item)});
  return rows;
}

}  // namespace

std::string describe_record(const Value& record, bool is_ours, const std::string& role,
                            const std::vector<std::string>& parts) {
  Rows metrics;
  for (const Value& metric : items_of(record["metrics"])) metrics.push_back(metric_row(metric));
  Rows artifacts;
  for (const Value& row : items_of(record["artifacts"])) {
    artifacts.push_back({shorten(plain(row["path"]), 60), shorten(plain(row["role"]), 20),
                         format_bytes(number_in(row["bytes"]).value_or(0))});
  }
  Rows verdicts;
  if (is_ours) {
    for (const char* key : {"checks", "verdicts"}) {
      for (const Value& each : items_of(record["data"][key]))
        verdicts.push_back(
            {plain(each["verdict"]), plain(each["name"]) + ": " + plain(each["reason"])});
    }
  }
  Rows cited;
  for (std::size_t i = 0; i < std::min(parts.size(), kMostParts); ++i) cited.push_back({parts[i]});
  if (parts.size() > kMostParts)
    cited.push_back({fmt::format("and {} more", parts.size() - kMostParts)});
  return heading_of(record, is_ours, role) + section("Metrics", metrics) +
         section("Verdicts", verdicts) + section("Findings", lines_of(record["data"]["findings"])) +
         section("Limitations", lines_of(record["limitations"])) +
         section("Not measured", lines_of(record["coverage"]["missing"])) +
         section("Artifacts", artifacts) + section("Cites", cited);
}

}  // namespace ikbench::reporters
