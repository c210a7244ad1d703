#pragma once

// What sysfs says of a PCI device and of the bridges above it.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/platform/device/pcie_link.h"

namespace ikbench::platform {

/// As sysfs spells it: "00000000:3B:00.0" gives "0000:3b:00.0". Nothing if it is no address.
std::optional<std::string> canonical_pci_address(std::string_view text);

/// The device's folder, which may not exist.
std::filesystem::path pci_folder(const std::string& address);

/// The NUMA node nearest the device. Virtual machines seldom say.
std::optional<int> numa_node_of(const std::string& address);

/// "10de:2330": the vendor's and the device's id. Empty if sysfs does not have them.
std::string pci_id_in(const std::filesystem::path& folder);

/// How far the figures of a link can be believed.
enum class HopKind {
  Physical,   ///< Both ends are hardware.
  CloudPort,  ///< The upper end is a cloud's virtual port that describes the real link.
  CardOnly,   ///< The upper end is hidden or emulated, so only the card tells of the link.
  Emulated,   ///< A hypervisor made up both ends. It has no figures, nor have the next two.
  Internal,   ///< Within a card or a chip.
  Tunnel,     ///< Over USB4 or Thunderbolt.
};

std::string_view name_of(HopKind kind);

/// One link on the way from a device to the CPU.
struct Hop {
  std::string address;  ///< Of its lower end: the card, or a switch's upstream port.
  HopKind kind = HopKind::CardOnly;
  std::optional<PcieLink> supported;  ///< By both ends, as far as they can be believed.
  std::optional<PcieLink> current;
  std::optional<PcieLink> lower_end_supports;
  /// What no copy can beat: `supported`, by the word of hardware alone.
  std::optional<PcieLink> ceiling;
  /// Whether the slot is known to be built for all of `supported`. If not, a lesser link may be
  /// the slot's own, and no fault.
  bool is_width_sure = false;
  bool is_generation_sure = false;
  /// The type of cloud machine whose known wiring gave the width: "g4dn".
  std::optional<std::string> wiring;
};

/// The device's own link, then each one above it. There is always a first, though in a virtual
/// machine nothing may be known of it. If the device `is_passed_through` to a virtual machine, no
/// port is taken for hardware.
std::vector<Hop> hops_above(const std::string& address, bool is_passed_through = false);

/// The hops from one device to another: those above a switch that they share are not crossed.
std::vector<Hop> hops_between(const std::vector<Hop>& one, const std::vector<Hop>& other);

/// The first of the hops whose `link` carries least; null if it is known of none.
const Hop* narrowest(const std::vector<Hop>& hops, std::optional<PcieLink> Hop::* link);

}  // namespace ikbench::platform
