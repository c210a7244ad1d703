#pragma once

// Values that are drawn at random, and are the same whichever thread asks, and in whatever order.

#include <ikbench/json.h>

#include <cstdint>

namespace ikbench::serving {

/// A new seed, for one `part` of what `seed` is for.
std::uint64_t seed_for(std::uint64_t seed, std::uint64_t part);

/// One value, or a distribution of them.
class Varying {
 public:
  /// From a parameter that may vary. A draw is kept from `least` to `most`, and to its own `min`
  /// and `max`.
  Varying(const Json& parameter, double least, double most);

  bool is_fixed() const { return family_ == Family::Fixed; }
  /// The median.
  double typical() const;
  double draw(std::uint64_t seed) const;
  /// Both ends of a uniform distribution are as likely as the numbers between.
  std::int64_t draw_whole(std::uint64_t seed) const;

 private:
  enum class Family { Fixed, Uniform, Normal, Lognormal };

  Family family_ = Family::Fixed;
  double centre_ = 0;
  /// For a lognormal, of the logarithm.
  double deviation_ = 0;
  double least_;
  double most_;
};

}  // namespace ikbench::serving
