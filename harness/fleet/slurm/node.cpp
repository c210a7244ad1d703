#include "harness/fleet/slurm/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/base/text.h"

namespace ikbench::slurm {
namespace {

/// `state` shows only the first mark that applies, and none on an idle node under maintenance.
bool has_flag(const Node& node, const char* flag, char mark) {
  return node.state.ends_with(mark) || std::ranges::count(split(node.flags, '+'), flag) > 0;
}

/// Drops the lists of sockets, which may hold commas and colons.
std::string without_brackets(const std::string& text) {
  std::string kept;
  bool is_inside = false;
  for (const char c : text) {
    if (c == '(' || c == ')') {
      is_inside = c == '(';
    } else if (!is_inside) {
      kept += c;
    }
  }
  return kept;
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
  std::uint64_t total = 0;
  for (const std::string& resource : split(without_brackets(node.gres), ',')) {
    // name[:type][:no_consume][:count]
    const std::vector<std::string> parts = split(resource, ':');
    if (parts.empty() || parts.front() != "gpu") continue;
    const std::string& last = parts.back();
    std::uint64_t count = 1;
    if (std::ranges::all_of(last, is_digit))
      std::from_chars(last.data(), last.data() + last.size(), count);
    total += count;
  }
  return total;
}

}  // namespace ikbench::slurm
