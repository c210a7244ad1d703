#include "harness/platform/device/pcie_link.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <vector>

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::platform {
namespace {

struct Generation {
  double gigatransfers;
  double coding;  ///< The share of the bits that are data.
};

/// Generation 6 has no line code; 242 of a flit's 256 bytes are left after error correction.
constexpr Generation kGenerations[] = {{2.5, 8.0 / 10},   {5, 8.0 / 10},     {8, 128.0 / 130},
                                       {16, 128.0 / 130}, {32, 128.0 / 130}, {64, 242.0 / 256}};
constexpr int kWidths[] = {1, 2, 4, 8, 12, 16, 32};

}  // namespace

std::optional<PcieLink> PcieLink::of(std::int64_t generation, std::int64_t width) {
  if (generation < 1 || generation > std::ssize(kGenerations) ||
      std::ranges::count(kWidths, width) == 0) {
    return std::nullopt;
  }
  return PcieLink{static_cast<int>(generation), static_cast<int>(width)};
}

std::optional<PcieLink> PcieLink::parse(std::string_view text) {
  static const Regex link(R"((?i)^gen(\d{1,9})\s*x(\d{1,9})$)");
  const auto found = link.search(trim(text));
  return found ? of(*parse_number<int>(found->at(1)), *parse_number<int>(found->at(2)))
               : std::nullopt;
}

std::optional<PcieLink> PcieLink::from_sysfs(std::string_view speed, std::int64_t width) {
  const double gigatransfers = parse_number<double>(speed, false).value_or(0);
  const auto* found = std::ranges::find(kGenerations, gigatransfers, &Generation::gigatransfers);
  return of(found - std::begin(kGenerations) + 1, width);
}

double PcieLink::gigatransfers() const {
  return kGenerations[generation - 1].gigatransfers;
}

double PcieLink::rate() const {
  return gigatransfers() * 1e9 * kGenerations[generation - 1].coding * width / 8;
}

double PcieLink::healthy_share() const {
  // Cloud machines reach 53-86% at Gen3 and 76-91% later. Half the lanes reach at most 46%.
  return generation <= 3 ? 0.50 : 0.65;
}

std::string PcieLink::label() const {
  return fmt::format("Gen{} x{}", generation, width);
}

std::optional<PcieLink> agreed_by(std::optional<PcieLink> one, std::optional<PcieLink> other) {
  if (!one || !other) return one ? one : other;
  return PcieLink{std::min(one->generation, other->generation), std::min(one->width, other->width)};
}

std::optional<std::string> shortfall(PcieLink actual, PcieLink expected) {
  if (actual.rate() >= expected.rate()) return std::nullopt;
  std::vector<std::string> parts;
  if (actual.width < expected.width) {
    const bool half = 2 * actual.width == expected.width;
    parts.push_back(fmt::format("{} of the {} lanes expected",
                                half ? "half" : std::to_string(actual.width), expected.width));
  }
  if (actual.generation < expected.generation) {
    const auto lost = static_cast<std::size_t>(expected.generation - actual.generation);
    parts.push_back(fmt::format("{} below the Gen{} expected", count_of(lost, "generation"),
                                expected.generation));
  }
  return join(parts, ", and ");
}

}  // namespace ikbench::platform
