#include "harness/platform/cpu_name.h"

#include <fmt/format.h>

#include <set>

#include "harness/base/text.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

struct ArmCore {
  std::string_view implementer;
  std::string_view part;
  const char* name;
};

/// The cores of servers, Jetsons and GB10, as in Linux's arch/arm64/include/asm/cputype.h.
/// Baselines are matched by the name, so a new row parts a machine from its earlier runs.
constexpr ArmCore kArmCores[] = {
    {"0x41", "0xd03", "Cortex-A53"},       {"0x41", "0xd05", "Cortex-A55"},
    {"0x41", "0xd07", "Cortex-A57"},       {"0x41", "0xd08", "Cortex-A72"},
    {"0x41", "0xd0b", "Cortex-A76"},       {"0x41", "0xd0c", "Neoverse-N1"},
    {"0x41", "0xd40", "Neoverse-V1"},      {"0x41", "0xd41", "Cortex-A78"},
    {"0x41", "0xd42", "Cortex-A78AE"},     {"0x41", "0xd49", "Neoverse-N2"},
    {"0x41", "0xd4f", "Neoverse-V2"},      {"0x41", "0xd83", "Neoverse-V3AE"},
    {"0x41", "0xd84", "Neoverse-V3"},      {"0x41", "0xd85", "Cortex-X925"},
    {"0x41", "0xd87", "Cortex-A725"},      {"0x41", "0xd8e", "Neoverse-N3"},
    {"0x43", "0x0af", "ThunderX2"},        {"0x46", "0x001", "A64FX"},
    {"0x48", "0xd01", "TaiShan-v110"},     {"0x4e", "0x004", "Carmel"},
    {"0x6d", "0xd49", "Azure Cobalt 100"}, {"0xc0", "0xac3", "Ampere-1"},
};

std::string core_name(std::string_view implementer, std::string_view part) {
  for (const ArmCore& core : kArmCores) {
    if (core.implementer == implementer && core.part == part) return core.name;
  }
  return fmt::format("implementer {} part {}", implementer, part);
}

}  // namespace

std::optional<std::string> cpu_name(std::string_view cpuinfo) {
  if (auto name = field_of(cpuinfo, "model name")) return name;
  std::set<std::string> cores;
  std::optional<std::string> implementer;
  for (const std::string& line : split(cpuinfo, '\n')) {
    if (auto found = field_of(line, "CPU implementer")) implementer = std::move(found);
    if (const auto part = field_of(line, "CPU part"); part && implementer)
      cores.insert(core_name(*implementer, *part));
  }
  if (cores.empty()) return std::nullopt;
  return join({cores.begin(), cores.end()}, " + ");
}

}  // namespace ikbench::platform
