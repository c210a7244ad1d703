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

/// One physical link on the way from a device to the CPU.
struct Hop {
  std::string address;                ///< Of its lower end: the card, or a switch's upstream port.
  std::optional<PcieLink> supported;  ///< By both ends.
  std::optional<PcieLink> current;
  std::optional<PcieLink> lower_end_supports;
};

/// The device's own link, then each one above it. There is always a first, though in a virtual
/// machine nothing may be known of it.
std::vector<Hop> hops_above(const std::string& address);

/// The hops from one device to another: those above a switch that they share are not crossed.
std::vector<Hop> hops_between(const std::vector<Hop>& one, const std::vector<Hop>& other);

/// The first of the hops whose `link` carries least; null if it is known of none.
const Hop* narrowest(const std::vector<Hop>& hops, std::optional<PcieLink> Hop::* link);

}  // namespace ikbench::platform
