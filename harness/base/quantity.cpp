#include "harness/base/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "harness/base/mistake.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench {
namespace {

struct Scale {
  std::string_view name;
  double factor;
};

// Each table rises.
constexpr std::array<Scale, 6> kBinary{{{"B", 1},
                                        {"KiB", 0x1p10},
                                        {"MiB", 0x1p20},
                                        {"GiB", 0x1p30},
                                        {"TiB", 0x1p40},
                                        {"PiB", 0x1p50}}};
constexpr std::array<Scale, 6> kDecimal{
    {{"B", 1}, {"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}, {"TB", 1e12}, {"PB", 1e15}}};
constexpr std::array<Scale, 6> kTimes{
    {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"min", 60}, {"h", 3600}}};
constexpr std::array<Scale, 4> kTimeSynonyms{{{"µs", 1e-6}, {"μs", 1e-6}, {"sec", 1}, {"m", 60}}};
constexpr std::array<Scale, 8> kShortSizes{{{"k", 0x1p10},
                                            {"Ki", 0x1p10},
                                            {"m", 0x1p20},
                                            {"Mi", 0x1p20},
                                            {"g", 0x1p30},
                                            {"Gi", 0x1p30},
                                            {"t", 0x1p40},
                                            {"Ti", 0x1p40}}};

constexpr std::array<Scale, 10> kPrefixes{{{"n", 1e-9},
                                           {"u", 1e-6},
                                           {"m", 1e-3},
                                           {"", 1},
                                           {"k", 1e3},
                                           {"M", 1e6},
                                           {"G", 1e9},
                                           {"T", 1e12},
                                           {"P", 1e15},
                                           {"E", 1e18}}};

struct NamedDimension {
  Dimension dimension;
  const char* base_unit;
  const char* description;
};

constexpr NamedDimension kDimensions[] = {{kSize, unit::kBytes, "a size"},
                                          {kTime, unit::kSeconds, "a time"},
                                          {kBandwidth, unit::kBandwidth, "a bandwidth"},
                                          {kRate, unit::kRate, "a rate"},
                                          {kPlain, unit::kCount, "a plain number"},
                                          {kEnergy, unit::kJoules, "an energy"},
                                          {kPower, unit::kWatts, "a power"},
                                          {kTemperature, unit::kCelsius, "a temperature"},
                                          {kRate, unit::kFlops, "a rate"}};

std::optional<double> look_up(std::span<const Scale> table, std::string_view name) {
  const std::string lower = to_lower(name);
  for (const Scale& scale : table) {
    if (to_lower(scale.name) == lower) return scale.factor;
  }
  return std::nullopt;
}

std::optional<double> byte_factor(std::string_view name) {
  const auto binary = look_up(kBinary, name);
  return binary ? binary : look_up(kDecimal, name);
}

/// Dividing by an exact power of ten makes "200ms" the same double as "0.2s".
double scaled(double number, double factor) {
  return factor < 1 ? number / std::round(1 / factor) : number * factor;
}

std::string example_of(std::optional<Dimension> dimension) {
  if (dimension == kSize) return "write a size such as 4KiB, 256MiB or 1GB";
  if (dimension == kTime) return "write a time such as 200ms or 5s (ns, us, ms, s, min, h)";
  if (dimension == kBandwidth) return "write a bandwidth such as 500MB/s or 20GB/s";
  if (dimension == kRate) return "write a rate such as 100/s";
  if (dimension == kPower) return "write a power such as 350W";
  if (dimension == kEnergy) return "write an energy such as 2kJ";
  if (dimension == kTemperature) return "write a temperature such as 85°C";
  if (dimension == kPlain) return "write a number such as 16 or 65%";
  return "units are B, kB, KiB, MB, MiB and up; ns, us, ms, s, min, h; GB/s; /s; and %; "
         "FLOP/s, bit/s, W and J, with SI prefixes; and °C";
}

/// Whether the unit is, or could be, one of bits: Gb, Gb/s, gb/s, Gib/s, Gbps, Gbit/s.
bool may_mean_bits(std::string_view name) {
  static const Regex bits("(?i:bps$|bit)|^[KMGTP]b$|^(?:[KMGTP][iI]?|[kmgtp]?)b/[sS]$");
  return bits.is_in(name);
}

bool is_known_thing(std::string_view lower) {
  static const Regex things(
      "^(access|action|atom|edge|element|elem|embedding|entry|entries|eval|event|example|flop|gpu|"
      "hash|hit|image|img|inference|insert|instruction|iop|item|iter|iteration|kernel|key|keyframe|"
      "keypoint|keystroke|keyword|line|lookup|msg|object|op|operation|ray|read|record|req|request|"
      "row|sample|tok|token|tps|tx|txn|update)(e?s)?$");
  return things.is_in(lower);
}

/// Whether a word starts with a factor, as "ktok", "mimages" and "gigapixels" do and "messages"
/// does not. After a letter that may be one, either a known thing follows or the word is no
/// English.
bool has_factor(std::string_view lower) {
  static const Regex factor(
      "^(kilo|mega|giga|tera|peta|milli|hundred|thousand|(b|tr)illion|k|m[^aeiouy]|g[^aeiouyhlr]|"
      "t[^aeiouyhrw])");
  if (lower.size() < 3 || is_known_thing(lower)) return false;
  return factor.is_in(lower) ||
         (contains("mgtpe", lower.substr(0, 1)) && is_known_thing(lower.substr(1)));
}

/// Whether "NAME/s" counts things one by one.
bool is_counted_thing(std::string_view name) {
  const std::string lower = to_lower(name);
  if (lower.size() < 3 || !is_identifier(lower)) return false;
  if (is_known_thing(lower)) return true;
  return name == lower && !has_factor(lower) && lower.find("byte") == std::string::npos;
}

/// The units with an SI prefix, whose case matters: a mW is no MW.
std::optional<Quantity> apply_si_unit(double number, std::string_view name) {
  static const Regex si(
      "^(?:(n|u|µ|μ|m|k|M|G|T|P|E|)([WJ])|([kKMGTPE]?)(?:((?i:flops?/s|flops))|(bits?/"
      "s))|(°C|℃))$");
  const auto found = si.search(name);
  if (!found) return std::nullopt;
  if (!found->at(6).empty()) return Quantity{number, kTemperature, true};
  std::string_view prefix = found->at(found->at(2).empty() ? 3 : 1);
  if (prefix == "K") prefix = "k";
  const double value =
      scaled(number, find_in(kPrefixes, prefix.size() > 1 ? "u" : prefix, &Scale::name)->factor);
  if (!found->at(5).empty()) return Quantity{value / 8, kBandwidth, true};
  return Quantity{value,
                  found->at(2).empty()  ? kRate
                  : found->at(2) == "W" ? kPower
                                        : kEnergy,
                  true};
}

std::optional<Quantity> apply_unit(double number, std::string_view name,
                                   std::optional<Dimension> expected) {
  const auto with = [&](double factor, Dimension dimension) {
    return Quantity{scaled(number, factor), dimension, true};
  };
  if (name == "%") return with(0.01, kPlain);
  if (to_lower(name).ends_with("/s")) {
    name.remove_suffix(2);
    if (name.empty()) return with(1, kRate);
    if (const auto factor = byte_factor(name)) return with(*factor, kBandwidth);
    if (is_counted_thing(name)) return with(1, kRate);  // As in tokens/s.
    return std::nullopt;
  }
  if (const auto factor = byte_factor(name)) return with(*factor, kSize);
  const bool minutes = name == "m" && expected != kSize;
  if (const auto factor = look_up(kShortSizes, name); factor && !minutes) {
    return with(*factor, kSize);
  }
  if (const auto factor = look_up(kTimes, name)) return with(*factor, kTime);
  if (const auto factor = look_up(kTimeSynonyms, name)) return with(*factor, kTime);
  return std::nullopt;
}

bool is_whole(double value) {
  return std::abs(value - std::round(value)) <= 1e-15 * std::abs(value);
}

/// The largest unit of the tables in which `value` is a whole number.
std::optional<Scale> largest_exact(double value,
                                   std::initializer_list<std::span<const Scale>> tables) {
  std::optional<Scale> best;
  for (const auto table : tables) {
    for (const Scale& scale : table) {
      const bool exact = std::abs(value) >= scale.factor && is_whole(value / scale.factor);
      if (exact && (!best || scale.factor > best->factor)) best = scale;
    }
  }
  return best;
}

std::string significant(double value, int digits) {
  if (value == 0 || !std::isfinite(value)) return fmt::format("{}", value);
  std::string scientific = fmt::format("{:.{}e}", value, digits - 1);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (exponent < -5 || exponent > 14) return scientific;
  return fmt::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

std::string in_best_unit(double value, std::span<const Scale> table, int digits,
                         bool whole_as_is = false) {
  Scale chosen = value == 0 ? *std::ranges::find(table, 1.0, &Scale::factor) : table.front();
  for (const Scale& scale : table) {
    if (std::abs(value) >= scale.factor * (1 - 0.5 * std::pow(10, -digits))) chosen = scale;
  }
  const double number = value / chosen.factor;
  if (whole_as_is && is_whole(number)) return fmt::format("{:.0f} {}", number, chosen.name);
  return fmt::format("{} {}", significant(number, digits), chosen.name);
}

}  // namespace

Quantity parse_quantity(std::string_view text, std::optional<Dimension> expected) {
  const std::string shown = shorten(trim(text), 40);
  // Spreadsheets and word processors put a no-break or thin space before a unit.
  std::string plain(text);
  for (const char* space : {"\u00A0", "\u2009", "\u202F"}) plain = replace_all(plain, space, " ");
  text = trim(plain);
  std::string_view rest = text.starts_with('+') ? text.substr(1) : text;
  double number = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (error != std::errc() || !std::isfinite(number)) {
    throw Mistake(fmt::format("'{}' is not {}", shown, expected ? describe(*expected) : "a number"),
                  example_of(expected));
  }
  const std::string_view name = trim(rest.substr(static_cast<std::size_t>(end - rest.data())));
  const bool spaced = !name.empty() && is_digit(name[0]);
  if (spaced || (name.size() > 1 && std::string_view(",_.'").find(name[0]) != name.npos &&
                 is_digit(name[1]))) {
    throw Mistake(fmt::format("'{}' has a {} in its number", shown,
                              spaced           ? "space"
                              : name[0] == '.' ? "second point"
                                               : fmt::format("'{}'", name[0])),
                  "write decimals with a point, and no thousands separator");
  }
  if (name.empty()) {
    if (expected == kTime || expected == kBandwidth) {
      throw Mistake(fmt::format("'{}' needs a unit", shown), example_of(expected));
    }
    return {number, expected.value_or(kPlain), false};
  }
  std::optional<Quantity> quantity = apply_si_unit(number, name);
  if (!quantity && may_mean_bits(name)) {
    throw Mistake(fmt::format("'{}' is ambiguous: it could mean bits or bytes", shown),
                  "write bytes, as in GB or GB/s, or spell out a rate of bits, as in Gbit/s");
  }
  if (!quantity) quantity = apply_unit(number, name, expected);
  if (!quantity) {
    const std::string lower = to_lower(name);
    const bool is_prefixed_rate = lower.ends_with("/s") && expected.value_or(kRate) == kRate &&
                                  lower.find("byte") == std::string::npos &&
                                  has_factor(lower.substr(0, lower.size() - 2));
    throw Mistake(fmt::format("'{}' has the unknown unit '{}'", shown, shorten(name, 20)),
                  is_prefixed_rate ? "a rate takes no prefix: write it in full, as in 5000/s"
                                   : example_of(expected));
  }
  if (!std::isfinite(quantity->value)) {
    throw Mistake(fmt::format("'{}' is too large", shown), example_of(expected));
  }
  if (expected && quantity->dimension != *expected) {
    throw Mistake(fmt::format("'{}' is {}, but {} is needed here", shown,
                              describe(quantity->dimension), describe(*expected)),
                  look_up(kShortSizes, name) && quantity->dimension == kSize
                      ? fmt::format("a bare '{}' is for sizes only; {}", name, example_of(expected))
                      : example_of(expected));
  }
  return *quantity;
}

std::string spell_quantity(double value, Dimension dimension) {
  std::optional<Scale> scale;
  if (dimension == kSize || dimension == kBandwidth) {
    scale = largest_exact(value, {kBinary, kDecimal}).value_or(Scale{"B", 1});
  } else if (dimension == kTime) {
    scale = largest_exact(value, {kTimes}).value_or(Scale{"s", 1});
  } else if (dimension == kPower || dimension == kEnergy || dimension == kTemperature) {
    return fmt::format("{:.15g}{}", value, base_unit_of(dimension));
  }
  const double number = scale ? value / scale->factor : value;
  return fmt::format(
      "{}{}{}", is_whole(number) ? fmt::format("{:.0f}", number) : fmt::format("{:.15g}", number),
      scale ? scale->name : "", dimension.seconds == -1 ? "/s" : "");
}

std::string format_quantity(double value, std::string_view base_unit, int digits) {
  if (base_unit == unit::kBytes) return in_best_unit(value, kBinary, digits, true);
  if (base_unit == unit::kBandwidth) return in_best_unit(value, kDecimal, digits) + "/s";
  if (base_unit == unit::kSeconds) return in_best_unit(value, kTimes, digits);
  if (base_unit == unit::kFlops || base_unit == unit::kWatts || base_unit == unit::kJoules)
    return in_best_unit(value, kPrefixes, digits).append(base_unit);
  if (base_unit == unit::kRate) return significant(value, digits) + "/s";
  if (base_unit == unit::kRatio) return significant(value * 100, digits) + "%";
  const std::string number = is_whole(value) && std::abs(value) < 1e15
                                 ? fmt::format("{:.0f}", value)
                                 : significant(value, digits);
  return base_unit == unit::kCount ? number : fmt::format("{} {}", number, base_unit);
}

std::string format_bytes(double bytes) {
  return format_quantity(bytes, unit::kBytes);
}

Dimension dimension_of(std::string_view base_unit) {
  const auto* named = find_in(kDimensions, base_unit, &NamedDimension::base_unit);
  return named != nullptr ? named->dimension : kPlain;
}

std::string base_unit_of(Dimension dimension) {
  if (const auto* named = find_in(kDimensions, dimension, &NamedDimension::dimension))
    return named->base_unit;
  std::string powers = fmt::format("B^{} s^{}", dimension.bytes, dimension.seconds);
  if (dimension.joules != 0) powers += fmt::format(" J^{}", dimension.joules);
  return dimension.degrees == 0 ? powers : fmt::format("{} °C^{}", powers, dimension.degrees);
}

std::string describe(Dimension dimension) {
  if (const auto* named = find_in(kDimensions, dimension, &NamedDimension::dimension))
    return named->description;
  return "a quantity in " + base_unit_of(dimension);
}

}  // namespace ikbench
