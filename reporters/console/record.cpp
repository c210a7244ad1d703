#include "reporters/console/record.h"

#include <fmt/format.h>

#include "harness/base/json.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/types/figure.h"
#include "reporters/layout.h"

namespace ikbench::reporters {
namespace {

// Another tool's record may hold anything anywhere, so nothing here relies on a type.

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t kMostParts = 20;

std::string plain(const Json& value) {
  if (value.is_null()) return "";
  return shorten(value.is_string() ? as_text(value) : canonical_json(value), 1000);
}

std::optional<double> number_in(const Json& value) {
  return is_number(value) ? std::optional(as_number(value)) : std::nullopt;
}

/// "name H100, count 8": those that are known.
std::string describe_members(const Json& map) {
  if (!map.is_object()) return plain(map);
  std::vector<std::string> parts;
  for (const auto& [key, value] : as_map(map)) {
    if (!value.is_null() && value != Json::object()) parts.push_back(key + " " + plain(value));
  }
  return join(parts, ", ");
}

std::string heading_of(const Json& record, bool is_ours, const std::string& role) {
  const Json& provenance = lookup(record, "provenance");
  Rows rows{
      {"Id", plain(lookup(record, "evidence_id"))},
      {"Summary", plain(lookup(record, "summary"))},
      {"Kind",
       fmt::format("{}{}, {}", plain(lookup(record, "kind")), role.empty() ? "" : " (" + role + ")",
                   plain(lookup(record, "claim_class")))},
      {"Made by",
       fmt::format("{} {}, as {}", plain(lookup(provenance, "tool")),
                   plain(lookup(provenance, "tool_version")), plain(lookup(record, "schema")))},
      {"When", plain(lookup(provenance, "started")) + " to " + plain(lookup(provenance, "ended"))}};
  const Json data = is_ours ? lookup(record, "data") : Json();
  for (const auto& [title, value] : {std::pair("GPU", &lookup(record, "identity", "gpu")),
                                     {"Engine", &lookup(record, "identity", "engine")},
                                     {"Model", &lookup(record, "identity", "model")},
                                     {"Workload", &lookup(record, "identity", "workload")},
                                     {"Subject", &lookup(data, "subject")},
                                     {"Settings", &lookup(data, "requested", "parameters")},
                                     {"Labels", &lookup(data, "labels")},
                                     {"Machine", &lookup(data, "environment")},
                                     {"Plan", &lookup(data, "plan")}}) {
    if (std::string text = describe_members(*value); !text.empty()) rows.push_back({title, text});
  }
  return tabulate(rows, 0);
}

std::vector<std::string> metric_row(const Json& metric) {
  std::string figure =
      lookup(metric, "value").is_null() ? "not measured" : plain(lookup(metric, "value"));
  if (const auto value = number_in(lookup(metric, "value"))) {
    const Json::array_t& ends = items_of(lookup(metric, "ci95"));
    Figure read{.value = *value, .has_interval = ends.size() == 2};
    if (read.has_interval) {
      read.low = number_in(ends[0]);
      read.high = number_in(ends[1]);
    }
    figure = format_figure(read, shorten(plain(lookup(metric, "unit")), 20));
  }
  if (!lookup(metric, "n").is_null()) figure += ", n = " + plain(lookup(metric, "n"));
  return {shorten(plain(lookup(metric, "name")), 40), shorten(plain(lookup(metric, "subject")), 30),
          shorten(plain(lookup(metric, "stat")), 12), figure};
}

std::string section(const char* title, const Rows& rows) {
  return rows.empty() ? "" : fmt::format("\n{}\n{}", title, tabulate(rows, 2));
}

Rows lines_of(const Json& list) {
  Rows rows;
  for (const Json& item : items_of(list)) rows.push_back({plain(item)});
  return rows;
}

}  // namespace

std::string describe_record(const Json& record, bool is_ours, const std::string& role,
                            const std::vector<std::string>& parts) {
  Rows metrics;
  for (const Json& metric : items_of(lookup(record, "metrics")))
    metrics.push_back(metric_row(metric));
  Rows artifacts;
  for (const Json& row : items_of(lookup(record, "artifacts"))) {
    artifacts.push_back({shorten(plain(lookup(row, "path")), 60),
                         shorten(plain(lookup(row, "role")), 20),
                         format_bytes(number_in(lookup(row, "bytes")).value_or(0))});
  }
  Rows verdicts;
  if (is_ours) {
    for (const char* key : {"checks", "verdicts"}) {
      for (const Json& each : items_of(lookup(record, "data", key)))
        verdicts.push_back({plain(lookup(each, "verdict")),
                            plain(lookup(each, "name")) + ": " + plain(lookup(each, "reason"))});
    }
  }
  Rows cited;
  for (std::size_t i = 0; i < std::min(parts.size(), kMostParts); ++i) cited.push_back({parts[i]});
  if (parts.size() > kMostParts)
    cited.push_back({fmt::format("and {} more", parts.size() - kMostParts)});
  return heading_of(record, is_ours, role) + section("Metrics", metrics) +
         section("Verdicts", verdicts) +
         section("Findings", lines_of(lookup(record, "data", "findings"))) +
         section("Limitations", lines_of(lookup(record, "limitations"))) +
         section("Not measured", lines_of(lookup(record, "coverage", "missing"))) +
         section("Artifacts", artifacts) + section("Cites", cited);
}

}  // namespace ikbench::reporters
