#include "harness/fleet/slurm/node.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::slurm {
namespace {

/// `state` shows only the first mark that applies, and none on an idle node under maintenance.
bool has_flag(const Node& node, const char* flag, char mark) {
  return node.state.ends_with(mark) || std::ranges::count(split(node.flags, '+'), flag) > 0;
}

}  // namespace

std::optional<Obstacle> obstacle_of(const Node& node, const Permissions& permissions) {
  if (node.partition.empty()) return Obstacle{node.reason};
  const std::string why =
      node.reason.empty() || node.reason == "none" ? "" : " (" + node.reason + ")";
  const std::vector<std::string> flags = split(node.flags, '+');
  for (const char* word : {"down", "drain", "fail", "future", "inval", "reboot"}) {
    if (node.state.starts_with(word))
      return Obstacle{fmt::format("Slurm has it as {}{}", node.state, why)};
  }
  // "maint" hides these.
  for (const char* flag : {"fail", "future", "reboot_requested", "reboot_issued"}) {
    if (node.state.starts_with("maint") && std::ranges::count(flags, flag) > 0)
      return Obstacle{fmt::format("Slurm has it as {}{}", node.flags, why)};
  }
  if ((node.state.starts_with("maint") || has_flag(node, "maintenance", '$')) &&
      !permissions.in_reservation) {
    return Obstacle{fmt::format("Slurm has it as {}{}; name its reservation with --reservation",
                                node.state, why)};
  }
  // A node that is off, or is booting, does not respond either.
  if (has_flag(node, "powered_down", '~') || has_flag(node, "powering_down", '%') ||
      has_flag(node, "power_down", '!')) {
    if (permissions.power_up) return std::nullopt;
    return Obstacle{"it is powered down, or about to be; --power-up boots it", true};
  }
  if (has_flag(node, "not_responding", '*') && !has_flag(node, "powering_up", '#'))
    return Obstacle{"it does not respond to Slurm" + why};
  return std::nullopt;
}

std::uint64_t count_gpus(const Node& node) {
  // The lists of sockets may hold commas and colons.
  static const Regex sockets(R"(\([^)]*\)?)");
  std::uint64_t total = 0;
  for (const std::string& resource : split(sockets.replace(node.gres, ""), ',')) {
    // name[:type][:no_consume][:count]
    const std::vector<std::string> parts = split(resource, ':');
    if (parts.front() == "gpu") total += parse_number<std::uint64_t>(parts.back()).value_or(1);
  }
  return total;
}

}  // namespace ikbench::slurm
