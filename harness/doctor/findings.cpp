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

  Json take() {
    constexpr const char* kNames[] = {"problem", "warning", "noise"};
    std::ranges::stable_sort(entries_, {},
                             [](const Entry& each) { return std::get<Level>(each.first); });
    Json::array_t findings;
    for (const auto& [key, subjects] : entries_) {
      const auto& [level, message, fix] = key;
      findings.emplace_back(
          Json{{"level", kNames[static_cast<int>(level)]},
               {"message", subjects.empty() ? message : join(subjects, ", ") + ": " + message},
               {"fix", fix.empty() ? Json() : fix}});
    }
    return findings;
  }

 private:
  using Entry = std::pair<std::tuple<Level, std::string, std::string>, std::vector<std::string>>;
  std::vector<Entry> entries_;
};

void judge_link(const Json& device, const std::string& subject, Findings& findings) {
  const auto link = [&](const char* key) {
    return platform::PcieLink::parse(optional_text(device, key).value_or(""));
  };
  const auto supported = link("link");
  const auto card = link("link_of_card");
  const auto now = link("link_now");
  if (lookup(device, "shares_memory") == true || lookup(device, "virtualisation") == "vGPU") return;
  if (supported && card && supported->rate() < card->rate() &&
      lookup(device, "link_kind") != "known wiring") {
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

void judge_device(const Json& device, bool trusts_links, Findings& findings) {
  const std::string subject =
      optional_text(device, "pci_address").value_or(as_text(device, "name"));
  if (lookup(device, "state") == "unusable") {
    findings.add(Level::Problem, "cannot be used (" + as_text(device, "reason") + ")",
                 optional_text(device, "fix").value_or(""), subject);
  }
  for (const std::string& ailment : platform::warnings_in(platform::GpuFacts::from_json(device)))
    findings.add(Level::Warning, ailment, "", subject);
  if (lookup(device, "state") != "usable") return;
  if (lookup(device, "confidential") == true) {
    findings.add(
        Level::Warning,
        "confidential computing is on, so copies to and from the host are encrypted and slow", "",
        subject);
  }
  if (trusts_links) judge_link(device, subject, findings);
  if (optional_number(device, "processes") > 0 || optional_number(device, "utilisation") > 0.1)
    findings.add(Level::Noise, "other work is using the GPU", "stop it while you measure", subject);
  if (lookup(device, "persistence") == false) {
    findings.add(Level::Noise,
                 "persistence mode is off, so the driver starts anew for each program",
                 "run `nvidia-smi -pm 1`", subject);
  }
}

void judge_probes(const Json& report, const Answers& answers, Findings& findings) {
  for (const auto& [name, answer] : answers) {
    if (!answer.failed || name.starts_with("workload ")) continue;
    const bool is_told = std::ranges::any_of(as_list(report, "devices"), [&](const Json& device) {
      return name.starts_with("backend ") &&
             optional_text(device, "reason").value_or("").find(answer.reason) != std::string::npos;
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
  for (const Json& reason : items_of(lookup(answers.at("nvml").facts, "lost")))
    findings.add(Level::Problem, as_text(reason), "look for Xid messages in `dmesg`");
  if (as_list(report, "devices").empty() && !as_list(report, "device_nodes").empty()) {
    findings.add(Level::Warning,
                 as_text(as_list(report, "device_nodes").front(), "path") +
                     " is there, but no GPU was identified, so this machine may have one",
                 "install its vendor's driver or runtime");
  }
}

void judge_libraries(const Json& report, Findings& findings) {
  std::map<std::string, std::vector<std::string>> loaded;
  std::map<std::string, std::vector<std::string>> idle;
  for (const Json& each : as_list(report, "libraries")) {
    const std::string& family = as_text(each, "family");
    const std::string& folder = as_text(each, "folder");
    (lookup(each, "loaded") == true ? loaded : idle)[family].push_back(folder);
    if (as_list(each, "versions").size() > 1) {
      findings.add(Level::Warning,
                   fmt::format("{} has mixed versions in {}: {}", family, folder,
                               join(as_texts(each, "versions"), ", ")),
                   "keep one, or install it again");
    }
    if (lookup(each, "deleted") == true) {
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
  if (lookup(report, "process", "own_mounts") == true) {
    findings.add(
        Level::Warning,
        "the process has mounts of its own, so it may see other installed copies than these",
        "if it is in a container, run the doctor there");
  }
}

void judge_packages(const Json& report, Findings& findings) {
  for (const Json& package : as_list(report, "packages")) {
    const Json& pin = lookup(package, "cudnn");
    if (pin.is_null() || lookup(pin, "pinned") == lookup(pin, "installed")) continue;
    findings.add(Level::Warning, fmt::format("{} {} asks for {} {}, but {} is installed",
                                             as_text(package, "name"), as_text(package, "version"),
                                             as_text(pin, "name"), as_text(pin, "pinned"),
                                             optional_text(pin, "installed").value_or("none")));
  }
}

void judge_platform(const Json& platform, Findings& findings) {
  if (platform.is_null()) return;
  if (lookup(platform, "simulated") == true)
    findings.add(Level::Warning,
                 "IKBENCH_SYSROOT is set: these facts are simulated, not this machine's");
  if (lookup(platform, "wsl2") == true) {
    findings.add(Level::Warning,
                 "this is WSL2: link figures are unreliable, pinned memory may be capped, and "
                 "unified memory cannot be oversubscribed");
  }
  if (lookup(platform, "gvisor") == true) {
    findings.add(Level::Warning,
                 "this is gVisor: it hides the PCI bus and the NUMA nodes, so host memory may be "
                 "far from a GPU");
  }
  if (lookup(platform, "optimised") != true) {
    findings.add(Level::Noise, "this is a debug build, so ikbench's own loops run slowly",
                 "build with CMAKE_BUILD_TYPE=Release");
  }
  if (const auto governor = optional_text(platform, "governor");
      governor && *governor != "performance") {
    findings.add(Level::Noise,
                 fmt::format("the CPU's governor is {}, so its clock follows the load", *governor),
                 "run `cpupower frequency-set -g performance`");
  }
  const double cpus = as_number(platform, "cpu_count");
  if (const auto load = optional_number(platform, "load"); load > cpus / 2)
    findings.add(Level::Noise, fmt::format("the load average is {:.1f}, on {} CPUs", *load, cpus),
                 "stop other work while you measure");
  if (const auto quota = optional_number(platform, "cpu_quota"); quota && *quota < cpus) {
    findings.add(Level::Noise,
                 fmt::format("the cgroup allows {:.3g} of {} CPUs, and stalls work beyond that",
                             *quota, cpus),
                 "give it whole CPUs, as with --cpuset-cpus");
  }
  if (lookup(platform, "virtual") == true)
    findings.add(Level::Noise, "this is a virtual machine, which may share its hardware",
                 "gate on `variants`, which are measured in pairs");
}

}  // namespace

Json findings_in(const Json& report, const Answers& answers) {
  Findings findings;
  for (const Json& device : as_list(report, "devices"))
    judge_device(device, lookup(report, "platform", "wsl2") != true, findings);
  judge_probes(report, answers, findings);
  judge_libraries(report, findings);
  judge_packages(report, findings);
  judge_platform(lookup(report, "platform"), findings);
  return findings.take();
}

}  // namespace ikbench::doctor
