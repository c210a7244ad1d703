#include "harness/stats/student_t.h"

#include <array>
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "harness/stats/ranks.h"

namespace ikbench::stats {
namespace {

/// From here on the expansion is right to nine digits.
constexpr std::uint64_t kLargeFreedom = 64;

/// P(|T| < √freedom · tan(angle)): Abramowitz and Stegun, 26.7.3 and 26.7.4.
double central_probability(double angle, std::uint64_t freedom) {
  const bool odd = freedom % 2 == 1;
  const double cosine = std::cos(angle);
  double sum = 0;
  double term = odd ? cosine : 1;
  for (std::uint64_t power = odd ? 1 : 0; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  return odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
}

double by_bisection(double tail, std::uint64_t freedom) {
  double low = 0;
  double high = std::numbers::pi / 2;
  for (int bit = 0; bit < 53; ++bit) {
    const double middle = (low + high) / 2;
    (central_probability(middle, freedom) < 1 - 2 * tail ? low : high) = middle;
  }
  return std::sqrt(static_cast<double>(freedom)) * std::tan(high);
}

/// Abramowitz and Stegun, 26.7.5.
double by_expansion(double freedom) {
  constexpr double z = kNormalCritical;
  constexpr double s = z * z;
  constexpr double g1 = z * (s + 1) / 4;
  constexpr double g2 = z * ((5 * s + 16) * s + 3) / 96;
  constexpr double g3 = z * (((3 * s + 19) * s + 17) * s - 15) / 384;
  constexpr double g4 = z * ((((79 * s + 776) * s + 1482) * s - 1920) * s - 945) / 92160;
  return z + (g1 + (g2 + (g3 + g4 / freedom) / freedom) / freedom) / freedom;
}

}  // namespace

double t_critical(std::uint64_t freedom) {
  if (freedom == 0) throw std::invalid_argument("Student's t needs a degree of freedom");
  if (freedom >= kLargeFreedom) return by_expansion(static_cast<double>(freedom));
  static const auto table = [] {
    std::array<double, kLargeFreedom> values{};
    for (std::uint64_t i = 1; i < values.size(); ++i) values[i] = by_bisection(kTail, i);
    return values;
  }();
  return table[freedom];
}

double t_beyond(double tail, std::uint64_t freedom) {
  return tail == kTail || freedom == 0 ? t_critical(freedom) : by_bisection(tail, freedom);
}

}  // namespace ikbench::stats
