#include "harness/doctor/findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "harness/base/text.h"
#include "harness/platform/device/monitor.h"

namespace ikbench::doctor {
namespace {

enum class Level { Problem, Warning, Noise };

class Findings {
 public:
  /// Those that differ only in their subject become one.
  void add(Level level, const std::string& message, const std::string& fix = "",
           const std::string& subject = "") {
    const auto key = std::tuple(level, message, fix);
    auto same = std::ranges::find(entries_, key, &Entry::first);
    if (same == entries_.end()) same = entries_.insert(same, {key, {}});
    if (!subject.empty()) same->second.push_back(subject);
  }

  Value take() {
    constexpr const char* kNames[] = {"problem", "warning", "noise"};
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& each) { return std::get<Level>(each.first); });
    Value::List findings;
    for (const auto& [key, subjects] : entries_) {
      const auto& [level, message, fix] = key;
      findings.emplace_back(Value::Map{
          {"level", kNames[static_cast<int>(level)]},
          {"message", subjects.empty() ? message : join(subjects, ", ") + ": " + message},
          {"fix", fix.empty() ? Value() : fix}});
    }
    return findings;
  }

 private:
  using Entry = std::pair<std::tuple<Level, std::string, std::string>, std::vector<std::string>>;
  std::vector<Entry> entries_;
};

bool is_set(const Value& flag) {
  return flag == Value(true);
}

void judge_link(const Value& device, const std::string& subject, Findings& findings) {
  const auto link = [&](const char* key) {
    return platform::PcieLink::parse(device[key].text_or_none().value_or(""));
  };
  const auto supported = link("link");
  const auto card = link("link_of_card");
  const auto now = link("link_now");
  if (device["shares_memory"] == Value(true) || device["virtualisation"] == Value("vGPU")) return;
  if (supported && card && supported->rate() < card->rate() &&
      device["link_kind"] != Value("known wiring")) {
    findings.add(Level::Warning,
                 fmt::format("the card supports {}, but its way to the CPU only {}", card->label(),
                             supported->label()),
                 "", subject);
  }
  // An idle card lowers its generation as a rule, and its width only seldom.
  if (supported && now && now->width < supported->width) {
    findings.add(
        Level::Warning,
        fmt::format("its link has {} of its {} lanes just now", now->width, supported->width),
        "see it under load with `ikbench run pcie`", subject);
  }
}

void judge_device(const Value& device, bool trusts_links, Findings& findings) {
  const std::string subject = device["pci_address"].text_or_none().value_or(device["name"].text());
  if (device["state"] == Value("unusable")) {
    findings.add(Level::Problem, "cannot be used (" + device["reason"].text() + ")",
                 device["fix"].text_or_none().value_or(""), subject);
  }
  for (const std::string& ailment : platform::warnings_in(platform::GpuFacts::from_value(device)))
    findings.add(Level::Warning, ailment, "", subject);
  if (device["state"] != Value("usable")) return;
  if (is_set(device["confidential"])) {
    findings.add(
        Level::Warning,
        "confidential computing is on, so copies to and from the host are encrypted and slow", "",
        subject);
  }
  if (trusts_links) judge_link(device, subject, findings);
  if (device["processes"].number_or_none() > 0 || device["utilisation"].number_or_none() > 0.1)
    findings.add(Level::Noise, "other work is using the GPU", "stop it while you measure", subject);
  if (device["persistence"] == Value(false)) {
    findings.add(Level::Noise,
                 "persistence mode is off, so the driver starts anew for each program",
                 "run `nvidia-smi -pm 1`", subject);
  }
}

void judge_probes(const Value& report, const Answers& answers, Findings& findings) {
  for (const auto& [name, answer] : answers) {
    if (!answer.failed || name.starts_with("workload ")) continue;
    const bool is_told = std::ranges::any_of(report["devices"].list(), [&](const Value& device) {
      return name.starts_with("backend ") &&
             device["reason"].text_or_none().value_or("").find(answer.reason) != std::string::npos;
    });
    // A compute driver that is there and fails has a device, even if nothing else shows it.
    if (name == "backend cuda" || name == "backend hip") {
      if (!is_told)
        findings.add(Level::Problem, fmt::format("the {} is broken: {}", name, answer.reason));
    } else if (!is_told) {
      findings.add(Level::Warning, fmt::format("the probe `{}` failed: {}", name, answer.reason),
                   answer.reason.find("mismatch") == std::string::npos
                       ? ""
                       : "reboot, or install one whole driver");
    }
  }
  if (const Value& lost = answers.at("nvml").facts["lost"]; lost.is_list()) {
    for (const std::string& reason : lost.texts()) {
      findings.add(Level::Problem, reason, "look for Xid messages in `dmesg`");
    }
  }
  if (report["devices"].list().empty() && !report["device_nodes"].list().empty()) {
    findings.add(Level::Warning,
                 report["device_nodes"].list().front()["path"].text() +
                     " is there, but no GPU was identified, so this machine may have one",
                 "install its vendor's driver or runtime");
  }
}

void judge_libraries(const Value& report, Findings& findings) {
  std::map<std::string, std::vector<std::string>> loaded;
  std::map<std::string, std::vector<std::string>> idle;
  for (const Value& each : report["libraries"].list()) {
    const std::string& family = each["family"].text();
    const std::string& folder = each["folder"].text();
    (is_set(each["loaded"]) ? loaded : idle)[family].push_back(folder);
    if (each["versions"].list().size() > 1) {
      findings.add(Level::Warning,
                   fmt::format("{} has mixed versions in {}: {}", family, folder,
                               join(each["versions"].texts(), ", ")),
                   "keep one, or install it again");
    }
    if (is_set(each["deleted"])) {
      findings.add(Level::Warning,
                   fmt::format("the {} that is loaded has since been replaced or removed", family),
                   "start the process again");
    }
  }
  for (const auto& [family, folders] : loaded) {
    if (folders.size() > 1) {
      findings.add(Level::Warning,
                   fmt::format("{} is loaded from {}: {}", family,
                               count_of(folders.size(), "folder"), join(folders, ", ")),
                   "leave one of them on its search path");
    } else if (idle.contains(family)) {
      findings.add(Level::Warning, fmt::format("{} is loaded from {}, and also installed in {}",
                                               family, folders.front(), join(idle[family], ", ")));
    }
  }
  for (const auto& [family, folders] : idle) {
    if (folders.size() < 2 || loaded.contains(family)) continue;
    findings.add(Level::Warning,
                 fmt::format("{} is installed in {}: {}", family,
                             count_of(folders.size(), "folder"), join(folders, ", ")),
                 "`ikbench doctor --pid PID` shows which one a server has loaded");
  }
  if (is_set(report["process"]["own_mounts"])) {
    findings.add(
        Level::Warning,
        "the process has mounts of its own, so it may see other installed copies than these",
        "if it is in a container, run the doctor there");
  }
}

void judge_packages(const Value& report, Findings& findings) {
  for (const Value& package : report["packages"].list()) {
    const Value& pin = package["cudnn"];
    if (pin.is_null() || pin["pinned"] == pin["installed"]) continue;
    findings.add(Level::Warning,
                 fmt::format("{} {} asks for {} {}, but {} is installed", package["name"].text(),
                             package["version"].text(), pin["name"].text(), pin["pinned"].text(),
                             pin["installed"].text_or_none().value_or("none")));
  }
}

void judge_platform(const Value& platform, Findings& findings) {
  if (platform.is_null()) return;
  if (is_set(platform["simulated"]))
    findings.add(Level::Warning,
                 "IKBENCH_SYSROOT is set: these facts are simulated, not this machine's");
  if (is_set(platform["wsl2"])) {
    findings.add(Level::Warning,
                 "this is WSL2: link figures are unreliable, pinned memory may be capped, and "
                 "unified memory cannot be oversubscribed");
  }
  if (is_set(platform["gvisor"])) {
    findings.add(Level::Warning,
                 "this is gVisor: it hides the PCI bus and the NUMA nodes, so host memory may be "
                 "far from a GPU");
  }
  if (!is_set(platform["optimised"])) {
    findings.add(Level::Noise, "this is a debug build, so ikbench's own loops run slowly",
                 "build with CMAKE_BUILD_TYPE=Release");
  }
  if (const auto governor = platform["governor"].text_or_none();
      governor && *governor != "performance") {
    findings.add(Level::Noise,
                 fmt::format("the CPU's governor is {}, so its clock follows the load", *governor),
                 "run `cpupower frequency-set -g performance`");
  }
  const double cpus = platform["cpu_count"].number();
  if (const auto load = platform["load"].number_or_none(); load > cpus / 2)
    findings.add(Level::Noise, fmt::format("the load average is {:.1f}, on {} CPUs", *load, cpus),
                 "stop other work while you measure");
  if (const auto quota = platform["cpu_quota"].number_or_none(); quota && *quota < cpus) {
    findings.add(Level::Noise,
                 fmt::format("the cgroup allows {:.3g} of {} CPUs, and stalls work beyond that",
                             *quota, cpus),
                 "give it whole CPUs, as with --cpuset-cpus");
  }
  if (is_set(platform["virtual"]))
    findings.add(Level::Noise, "this is a virtual machine, which may share its hardware",
                 "gate on `variants`, which are measured in pairs");
}

}  // namespace

Value findings_in(const Value& report, const Answers& answers) {
  Findings findings;
  for (const Value& device : report["devices"].list())
    judge_device(device, !is_set(report["platform"]["wsl2"]), findings);
  judge_probes(report, answers, findings);
  judge_libraries(report, findings);
  judge_packages(report, findings);
  judge_platform(report["platform"], findings);
  return findings.take();
}

}  // namespace ikbench::doctor
