#pragma once

#include <ikbench/units.h>

#include <optional>
#include <string>
#include <string_view>

namespace ikbench {

inline Clock::time_point after(Clock::time_point time, Seconds wait) {
  return time + std::chrono::duration_cast<Clock::duration>(wait);
}

/// Powers of the base units. Counts and ratios have none, so FLOP/s is a rate.
struct Dimension {
  int bytes = 0;
  int seconds = 0;
  int joules = 0;
  int degrees = 0;
  /// Of a product if `power` is 1, and of a quotient if it is -1.
  Dimension times(const Dimension& other, int power) const {
    return {bytes + power * other.bytes, seconds + power * other.seconds,
            joules + power * other.joules, degrees + power * other.degrees};
  }
  bool operator==(const Dimension&) const = default;
};

inline constexpr Dimension kPlain{0, 0};
inline constexpr Dimension kSize{1, 0};
inline constexpr Dimension kTime{0, 1};
inline constexpr Dimension kBandwidth{1, -1};
inline constexpr Dimension kRate{0, -1};
inline constexpr Dimension kEnergy{0, 0, 1};
inline constexpr Dimension kPower{0, -1, 1};
inline constexpr Dimension kTemperature{0, 0, 0, 1};

struct Quantity {
  double value = 0;  ///< In base units.
  Dimension dimension;
  bool has_unit = false;
};

/// Reads "256MiB", "1.5 s", "65%" or "12". Throws Mistake.
///
/// With `expected`, any other dimension is refused, a bare number is taken as bytes or as a rate,
/// and "1m" is a size where a size is wanted.
Quantity parse_quantity(std::string_view text, std::optional<Dimension> expected = std::nullopt);

/// The one spelling that case ids use, without loss: "256MiB", "1500ms", "10GB/s".
std::string spell_quantity(double value, Dimension dimension);

/// For people, to `digits` significant digits: "24.9 GB/s".
std::string format_quantity(double value, std::string_view base_unit, int digits = 3);
/// "256 MiB".
std::string format_bytes(double bytes);

/// A unit that we do not know, such as a currency, has no dimension.
Dimension dimension_of(std::string_view base_unit);
std::string base_unit_of(Dimension dimension);
/// "a size", "a time", "a bandwidth".
std::string describe(Dimension dimension);

}  // namespace ikbench
