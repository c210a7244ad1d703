#include "harness/doctor/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "harness/base/json.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "reporters/layout.h"

namespace ikbench::doctor {
namespace {

using Rows = std::vector<std::vector<std::string>>;
using Keys = std::vector<const char*>;

std::string words_of(std::string key) {
  std::ranges::replace(key, '_', ' ');
  return key;
}

/// `key` decides the unit.
std::string show(std::string_view key, const Value& value) {
  if (value.is_null()) return "";
  if (value.is_text()) return value.text();
  if (value.type() == Value::Type::Boolean) return value.boolean() ? "yes" : "no";
  std::vector<std::string> parts;
  if (value.is_list()) {
    for (const Value& item : value.list()) parts.push_back(show(key, item));
    return parts.empty() ? "no" : join(parts, ", ");
  }
  if (value.is_map()) {
    for (const auto& [name, member] : value.map()) parts.push_back(name + " " + show(key, member));
    return join(parts, ", ");
  }
  const double number = value.number();
  if (key.ends_with("clock")) return fmt::format("{:.0f} MHz", number / 1e6);
  if (key.starts_with("mem") || key.find("cache") != key.npos) return format_bytes(number);
  if (key == "power_limit") return fmt::format("{:.0f} W", number);
  if (key == "temperature") return fmt::format("{:.0f} °C", number);
  if (key == "utilisation") return fmt::format("{:.0f}%", number * 100);
  return canonical_json(value);
}

/// Those that are known, each after its name.
std::string named(const Value& facts, const Keys& keys) {
  std::vector<std::string> parts;
  for (const char* key : keys) {
    if (const std::string text = show(key, facts[key]); !text.empty())
      parts.push_back(words_of(key) + " " + text);
  }
  return join(parts, ", ");
}

std::string joined(std::vector<std::string> parts, std::string_view separator = ", ") {
  std::erase(parts, "");
  return join(parts, separator);
}

std::string section(const std::string& title, Rows rows) {
  std::erase_if(rows, [](const auto& row) { return row.back().empty(); });
  return rows.empty() ? ""
                      : fmt::format("\n{}\n{}", printable(title), reporters::tabulate(rows, 2));
}

std::string headline(const Value& report) {
  const Value::List& devices = report["devices"].list();
  const auto usable = static_cast<std::size_t>(std::ranges::count_if(
      devices, [](const Value& device) { return device["state"] == Value("usable"); }));
  const std::string gpus =
      report["gpus"] == Value("none") ? "no GPU"
      : report["gpus"] == Value("unknown")
          ? "no GPU identified"
          : fmt::format("{} of {} usable", usable, count_of(devices.size(), "GPU"));
  return fmt::format("{}  {} (ikbench {})\n", report["healthy"].boolean() ? "OK" : "PROBLEM", gpus,
                     report["version"].text());
}

Rows finding_rows(const Value& report) {
  Rows rows;
  for (const Value& finding : report["findings"].list()) {
    const std::string fix = finding["fix"].is_null() ? "" : "\nfix: " + finding["fix"].text();
    rows.push_back({finding["level"].text(), finding["message"].text() + fix});
  }
  return rows;
}

Rows platform_rows(const Value& facts) {
  if (facts.is_null()) return {};
  std::vector<std::string> nodes;
  for (const Value& node : facts["numa_nodes"].list()) {
    nodes.push_back(
        fmt::format("node {} has {}{}", node["id"].integer(),
                    count_of(static_cast<std::size_t>(node["cpu_count"].integer()), "CPU"),
                    node["has_memory"].boolean() ? "" : " and no memory"));
  }
  return {{"system", joined({show("", facts["os"]), named(facts, {"kernel"}),
                             show("", facts["architecture"]), show("", facts["libc"])})},
          {"inside", named(facts, {"container", "virtual", "wsl2", "gvisor"})},
          {"CPU", joined({show("", facts["cpu"]),
                          named(facts, {"cpu_count", "cpu_quota", "governor", "load"})})},
          {"caches", joined({show("caches", facts["caches"]), named(facts, {"last_level_cache"})})},
          {"NUMA", join(nodes, ", ")},
          {"memory", joined({show("memory", facts["memory"]),
                             named(facts, {"memory_free", "memory_limit", "huge_pages"})})},
          {"limits", named(facts, {"memlock", "open_files"})}};
}

std::string device_section(const Value& device) {
  std::vector<std::string> unknown;
  for (const auto& [name, reason] : device["unknown"].map()) unknown.push_back(words_of(name));
  return section(
      joined({"GPU", show("", device["pci_address"]), show("", device["name"])}, " "),
      {{device["state"].text(),
        joined({device["numbers"].map().empty() ? "" : "as " + show("", device["numbers"]),
                show("", device["reason"])},
               "; ")},
       {"card", named(device, {"vendor", "pci_id", "kernel_driver", "compute_capability",
                               "numa_node", "level_zero"})},
       {"memory", joined({show("memory", device["memory"]),
                          named(device, {"memory_free", "memory_reserved", "shares_memory"})})},
       {"link", joined({show("", device["link"]),
                        named(device, {"link_kind", "link_now", "link_of_card", "replays"})})},
       {"state", named(device, {"p_state", "persistence", "compute_mode", "mig", "partition",
                                "virtualisation", "confidential", "processes", "utilisation"})},
       {"speed", named(device, {"clock", "max_clock", "memory_clock", "clocks", "power_limit",
                                "temperature", "throttled"})},
       {"health", named(device, {"ecc_enabled", "ecc_corrected", "ecc_uncorrected", "remapped_rows",
                                 "remap_pending", "remap_failed", "nvlinks_up", "nvlinks_down",
                                 "fabric_failures"})},
       {"unknown", join(unknown, ", ")}});
}

Rows route_rows(const Value& report) {
  const Value::List& routes = report["routes"].list();
  std::map<std::string, std::vector<std::string>> pairs;
  for (const Value& each : routes)
    pairs[each["route"].text_or_none().value_or("unknown")].push_back(
        join(each["between"].texts(), "–"));
  Rows rows;
  for (const auto& [route, names] : pairs)
    rows.push_back({route, names.size() == routes.size() ? "every pair" : join(names, ", ")});
  return rows;
}

Rows driver_rows(const Value& report) {
  Rows rows{{"versions", named(report["drivers"], {"nvidia", "cuda", "kernel_module"})}};
  for (const Value& backend : report["backends"].list()) {
    const Value::List& devices = backend["devices"].list();
    std::string text = joined({backend["state"].text(), show("", backend["reason"])}, ": ");
    if (!devices.empty()) {
      text = joined({devices.front()["is_cpu"].boolean()
                         ? "only a CPU (" + devices.front()["name"].text() + ")"
                         : count_of(devices.size(), "GPU"),
                     named(backend, {"version", "library"})});
    }
    rows.push_back({backend["name"].text(), text});
  }
  std::vector<std::string> nodes;
  for (const Value& node : report["device_nodes"].list())
    nodes.push_back(node["path"].text() + (node["allowed"].boolean() ? "" : " (no access)"));
  rows.push_back({"nodes", join(nodes, ", ")});
  return rows;
}

Rows workload_rows(const Value& report) {
  Rows rows;
  for (const Value& each : report["workloads"].list()) {
    rows.push_back(
        {each["name"].text(),
         joined({each["can_run"].boolean() ? "can run" : "CANNOT RUN", show("", each["note"])},
                ": ") +
             (each["fix"].is_null() ? "" : "\nfix: " + each["fix"].text())});
  }
  return rows;
}

std::string library_sections(const Value& report) {
  std::map<std::string, Rows> rows;
  std::map<std::string, std::set<std::string>> sources;
  for (const Value& each : report["libraries"].list()) {
    const std::string& folder = each["folder"].text();
    for (const std::string& source : each["found_through"].texts()) sources[folder].insert(source);
    const std::string versions = join(each["versions"].texts(), ", ");
    rows[folder].push_back(
        {each["family"].text(),
         joined({versions.empty() ? "no version" : versions, show("", each["package"]),
                 each["loaded"].boolean() ? "LOADED" : ""},
                "  ")});
  }
  std::string out;
  for (const auto& [folder, own] : rows) {
    const std::string through = join({sources[folder].begin(), sources[folder].end()}, ", ");
    out += section("Libraries in " + folder + (through.empty() ? "" : " (through " + through + ")"),
                   own);
  }
  return out.empty() ? section("Libraries", {{"no CUDA or HIP library was found"}}) : out;
}

std::string package_sections(const Value& report) {
  std::map<std::string, Rows> rows;
  for (const Value& each : report["packages"].list()) {
    const Value& pin = each["cudnn"];
    rows[each["folder"].text()].push_back(
        {each["name"].text(),
         joined(
             {each["version"].text(),
              pin.is_null() ? "" : pin["name"].text() + " " + named(pin, {"pinned", "installed"})},
             "; ")});
  }
  std::string out;
  for (const auto& [folder, own] : rows) out += section("Packages in " + folder, own);
  return out;
}

Rows tool_rows(const Value& report) {
  Rows rows;
  for (const Value& tool : report["tools"].list()) {
    const Value& hardware = tool["profiles"];
    const bool suits = hardware == Value("CPU") ||
                       std::ranges::any_of(report["devices"].list(), [&](const Value& device) {
                         return !hardware.is_null() && device["vendor"] == hardware;
                       });
    if (tool["path"].is_null() && !suits) continue;
    rows.push_back(
        {tool["name"].text(),
         joined({tool["path"].text_or_none().value_or("not installed"),
                 named(tool, {"version", "error"}),
                 suits ? "the profiler for this " +
                             (hardware == Value("CPU") ? "CPU" : hardware.text() + " GPU")
                       : ""})});
  }
  return rows;
}

}  // namespace

std::string as_text(const Value& report) {
  std::string out = headline(report) + section("Findings", finding_rows(report)) +
                    section("Workloads", workload_rows(report)) +
                    section("Platform", platform_rows(report["platform"])) +
                    section("Drivers", driver_rows(report));
  for (const Value& device : report["devices"].list()) out += device_section(device);
  out += section("Routes between GPUs", route_rows(report));
  if (const Value& process = report["process"]; !process.is_null()) {
    out +=
        printable(fmt::format("The libraries, packages and variables are those of process {} ({}).",
                              process["pid"].integer(), show("", process["name"])))
            .insert(0, "\n") +
        "\n";
  }
  Rows variables;
  for (const auto& [name, value] : report["variables"].map())
    variables.push_back({name + "=" + value.text()});
  return out + library_sections(report) + package_sections(report) +
         section("Tools", tool_rows(report)) + section("Variables", variables);
}

}  // namespace ikbench::doctor
