#include "harness/serving/load/varying.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace ikbench::serving {
namespace {

/// A normal distribution's p95, in deviations.
constexpr double kNormalP95 = 1.6448536269514722;

/// From 0 up to 1.
double share_from(std::uint64_t seed, std::uint64_t part) {
  return static_cast<double>(seed_for(seed, part) >> 11) * 0x1p-53;
}

/// Box and Muller's method. The standard library's differs from one library to the next.
double normal_from(std::uint64_t seed) {
  return std::sqrt(-2 * std::log1p(-share_from(seed, 0))) *
         std::cos(2 * std::numbers::pi * share_from(seed, 1));
}

}  // namespace

/// SplitMix64 (Steele, Lea and Flood, 2014), at the step `part`.
std::uint64_t seed_for(std::uint64_t seed, std::uint64_t part) {
  std::uint64_t mixed = seed + (part + 1) * 0x9e3779b97f4a7c15U;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9U;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111ebU;
  return mixed ^ (mixed >> 31);
}

Varying::Varying(const Json& parameter, double least, double most)
    : least_(optional_number(parameter, "min").value_or(least)),
      most_(optional_number(parameter, "max").value_or(most)) {
  const Json& family = lookup(parameter, "distribution");
  if (family == "uniform") {
    family_ = Family::Uniform;
    centre_ = (least_ + most_) / 2;
  } else if (family == "normal") {
    family_ = Family::Normal;
    centre_ = as_number(parameter, "mean");
    deviation_ = as_number(parameter, "stddev");
  } else if (family == "lognormal") {
    family_ = Family::Lognormal;
    centre_ = as_number(parameter, "median");
    deviation_ = std::log(as_number(parameter, "p95") / centre_) / kNormalP95;
  } else {
    centre_ = parameter.is_number() ? as_number(parameter) : least;
  }
}

double Varying::typical() const {
  return centre_;
}

double Varying::draw(std::uint64_t seed) const {
  double value = centre_;
  if (family_ == Family::Uniform) value = std::lerp(least_, most_, share_from(seed, 0));
  if (family_ == Family::Normal) value += deviation_ * normal_from(seed);
  if (family_ == Family::Lognormal) value *= std::exp(deviation_ * normal_from(seed));
  return std::clamp(value, least_, most_);
}

std::int64_t Varying::draw_whole(std::uint64_t seed) const {
  if (family_ != Family::Uniform) return std::llround(draw(seed));
  return static_cast<std::int64_t>(least_ + (most_ + 1 - least_) * share_from(seed, 0));
}

}  // namespace ikbench::serving
