#include "harness/platform/device/pci_tree.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <span>

#include "harness/base/fields.h"
#include "harness/os/system_files.h"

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

/// QEMU's root port and those of its switch (Intel's and TI's ids), and VMware's.
constexpr std::string_view kEmulatedPorts[] = {"1b36:000c", "8086:3420", "104c:8232", "104c:8233",
                                               "15ad:07a0"};
/// AWS's and Google's. They, and the switches below them, give the link that the card really has.
constexpr std::string_view kCloudRootPorts[] = {"1d0f:0200", "1ae0:a010"};
/// The downstream ports of the switches inside Intel's Arc cards and AMD's Radeons.
constexpr std::string_view kInnerPorts[] = {"8086:4fa4", "8086:e2f0", "1002:1479"};

/// What ports and GPUs say when they have no link to speak of.
constexpr PcieLink kPlaceholder{1, 1};

/// One end of a link.
struct End {
  std::string address;
  std::string id;
  std::optional<PcieLink> most;
  std::optional<PcieLink> current;
  bool is_removable = false;

  bool is_among(std::span<const std::string_view> ids) const {
    return std::ranges::count(ids, id) > 0;
  }
};

/// The device, then each bridge above it.
std::vector<End> ends_above(const std::string& address) {
  std::vector<End> ends;
  std::error_code missing;
  for (fs::path folder = fs::canonical(pci_folder(address), missing); is_pci_device(folder);
       folder = folder.parent_path()) {
    ends.push_back({folder.filename().string(), pci_id_in(folder), read_link(folder, "max"),
                    read_link(folder, "current"), read_line(folder / "removable") == "removable"});
  }
  if (ends.empty()) ends.push_back({address});
  return ends;
}

/// A port of an unknown hypervisor shows itself by having no link, one wider than any slot, or a
/// lesser one than the card below it runs at.
bool is_made_up(const End& port, const End& card) {
  if (!port.most || port.most->width > 16) return true;
  return card.current && agreed_by(port.most, card.current) != card.current;
}

/// Of the link from `ends[place]` upwards.
HopKind kind_of(const std::vector<End>& ends, std::size_t place, bool is_passed_through) {
  const End& lower = ends[place];
  const End* upper = place + 1 < ends.size() ? &ends[place + 1] : nullptr;
  const bool is_card = place == 0;
  if (is_card && lower.most == kPlaceholder) return HopKind::Internal;
  if (upper != nullptr && upper->is_among(kInnerPorts)) return HopKind::Internal;
  if (upper != nullptr && ends.back().is_among(kCloudRootPorts)) return HopKind::CloudPort;
  if (upper == nullptr || is_passed_through || upper->is_among(kEmulatedPorts) ||
      lower.is_among(kEmulatedPorts)) {
    return is_card ? HopKind::CardOnly : HopKind::Emulated;
  }
  // A tunnel's ports say Gen1, whatever it carries.
  const std::optional<PcieLink> agreed = agreed_by(lower.most, upper->most);
  if (!is_card && ends.front().is_removable &&
      ((agreed && agreed->generation == 1) || (lower.is_removable && !upper->is_removable))) {
    return HopKind::Tunnel;
  }
  if (is_card && is_made_up(*upper, lower)) return HopKind::CardOnly;
  return HopKind::Physical;
}

Hop hop_at(const std::vector<End>& ends, std::size_t place, bool is_passed_through) {
  const End& lower = ends[place];
  Hop hop{.address = lower.address, .kind = kind_of(ends, place, is_passed_through)};
  if (hop.kind > HopKind::CardOnly) return hop;
  hop.supported = hop.lower_end_supports = hop.ceiling = lower.most;
  hop.current = lower.current;
  if (hop.kind == HopKind::CardOnly) return hop;

  const End& upper = ends[place + 1];
  hop.supported = agreed_by(lower.most, upper.most);
  if (hop.kind == HopKind::Physical) {
    hop.ceiling = hop.supported;
    if (!hop.current) hop.current = upper.current;
    hop.is_width_sure = hop.is_generation_sure = true;
    return hop;
  }
  // Only a cloud port's current link is known to be true. Where that is below its maximum, the
  // machine may be built so.
  if (place > 0) hop.ceiling.reset();
  hop.current = agreed_by(lower.current, upper.current);
  if (upper.current && hop.supported) {
    hop.is_width_sure = upper.current->width >= hop.supported->width;
    hop.is_generation_sure = upper.current->generation >= hop.supported->generation;
  }
  return hop;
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

std::string pci_id_in(const fs::path& folder) {
  const std::string vendor = read_line(folder / "vendor").value_or("");
  const std::string device = read_line(folder / "device").value_or("");
  if (!vendor.starts_with("0x")) return "";
  return vendor.substr(2, 4) + ":" + (device.starts_with("0x") ? device.substr(2, 4) : "?");
}

std::string_view name_of(HopKind kind) {
  return name_among(kind,
                    {"physical", "cloud port", "card only", "emulated", "internal", "tunnel"});
}

std::vector<Hop> hops_above(const std::string& address, bool is_passed_through) {
  // The folders nest as the hardware does: root port, then a switch's upstream and downstream
  // ports, then the card. A link joins every second pair; the others meet inside a switch.
  const std::vector<End> ends = ends_above(address);
  std::vector<Hop> hops;
  for (std::size_t place = 0; place < ends.size(); place += 2)
    hops.push_back(hop_at(ends, place, is_passed_through));
  // The link of a card with a switch inside it starts at that switch's upstream port.
  if (hops.size() > 1 && hops[0].kind == HopKind::Internal && hops[1].kind == HopKind::Emulated &&
      !ends[2].is_among(kEmulatedPorts)) {
    hops[1] = hop_at({ends[2]}, 0, true);
  }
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
