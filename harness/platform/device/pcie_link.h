#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace ikbench::platform {

/// A PCI Express link's generation and number of lanes.
struct PcieLink {
  int generation = 1;
  int width = 1;

  /// Nothing unless both are values that PCIe has. Drivers give 0 or 255 for "unknown".
  static std::optional<PcieLink> of(std::int64_t generation, std::int64_t width);
  /// Reads "gen5 x16", in any case and with or without the space.
  static std::optional<PcieLink> parse(std::string_view text);
  /// From sysfs's speed ("16.0 GT/s PCIe") and width.
  static std::optional<PcieLink> from_sysfs(std::string_view speed, std::int64_t width);

  /// Of one lane, in a second.
  double gigatransfers() const;
  /// Bytes a second in one direction, after line coding and before packet headers.
  double rate() const;
  /// The least share of that which large pinned copies reach on a healthy host.
  double healthy_share() const;
  /// "Gen4 x16".
  std::string label() const;

  bool operator==(const PcieLink&) const = default;
};

/// What two ends of one link can agree on, going by those that are known.
std::optional<PcieLink> agreed_by(std::optional<PcieLink> one, std::optional<PcieLink> other);

/// How `actual` falls short: "half of the 16 lanes expected". Nothing if it carries as much.
std::optional<std::string> shortfall(PcieLink actual, PcieLink expected);

}  // namespace ikbench::platform
