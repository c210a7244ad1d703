#include "harness/platform/device/pci_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "harness/platform/system_files.h"

namespace ikbench::platform {
namespace {

namespace fs = std::filesystem;

/// `which` is "max" or "current".
std::optional<PcieLink> read_link(const fs::path& port, const std::string& which) {
  return PcieLink::from_sysfs(read_line(port / (which + "_link_speed")).value_or(""),
                              read_integer(port / (which + "_link_width")).value_or(0));
}

bool is_pci_device(const fs::path& folder) {
  return canonical_pci_address(folder.filename().string()).has_value();
}

}  // namespace

std::optional<std::string> canonical_pci_address(std::string_view text) {
  const char* at = text.data();
  const char* end = at + text.size();
  std::vector<unsigned> fields;
  for (const char separator : {':', ':', '.', '\0'}) {
    const auto [rest, error] = std::from_chars(at, end, fields.emplace_back(), 16);
    if (error != std::errc() || (rest == end ? '\0' : *rest) != separator) return std::nullopt;
    at = rest == end ? end : rest + 1;
  }
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", fields[0], fields[1], fields[2], fields[3]);
}

fs::path pci_folder(const std::string& address) {
  return system_path("/sys/bus/pci/devices") / address;
}

std::optional<int> numa_node_of(const std::string& address) {
  const auto node = read_integer(pci_folder(address) / "numa_node");
  if (!node || *node < 0) return std::nullopt;
  return static_cast<int>(*node);
}

std::vector<Hop> hops_above(const std::string& address) {
  // The folders nest as the hardware does: root port, then a switch's upstream and downstream
  // ports, then the card. A link joins every second pair; the others meet inside a switch.
  std::vector<Hop> hops;
  std::error_code missing;
  fs::path lower = fs::canonical(pci_folder(address), missing);
  while (is_pci_device(lower)) {
    const fs::path upper = lower.parent_path();
    const auto own = read_link(lower, "max");
    Hop& hop = hops.emplace_back(Hop{.address = lower.filename().string(),
                                     .supported = own,
                                     .current = read_link(lower, "current"),
                                     .lower_end_supports = own});
    if (!is_pci_device(upper)) break;
    hop.supported = agreed_by(hop.supported, read_link(upper, "max"));
    if (!hop.current) hop.current = read_link(upper, "current");
    lower = upper.parent_path();
  }
  if (hops.empty()) hops.push_back({.address = address});
  return hops;
}

std::vector<Hop> hops_between(const std::vector<Hop>& one, const std::vector<Hop>& other) {
  std::vector<Hop> hops;
  const auto add_unshared = [&hops](const std::vector<Hop>& own, const std::vector<Hop>& others) {
    for (const Hop& hop : own) {
      if (std::ranges::count(others, hop.address, &Hop::address) == 0) hops.push_back(hop);
    }
  };
  add_unshared(one, other);
  add_unshared(other, one);
  return hops;
}

const Hop* narrowest(const std::vector<Hop>& hops, std::optional<PcieLink> Hop::* link) {
  const Hop* least = nullptr;
  for (const Hop& hop : hops) {
    if (hop.*link && (least == nullptr || (hop.*link)->rate() < (least->*link)->rate())) {
      least = &hop;
    }
  }
  return least;
}

}  // namespace ikbench::platform
