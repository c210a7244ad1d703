#include "harness/base/quantity.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/properties/generators.h"

namespace ikbench {
namespace {

double any_magnitude(int least_exponent, int exponents) {
  return static_cast<double>(1 + any_below(999'999)) *
         std::pow(10.0, least_exponent + static_cast<int>(any_below(exponents)));
}

RC_GTEST_PROP(QuantityProperties, ASpellingReadsBackAndIsItsOwnSpelling, ()) {
  const Dimension dimension = any_of({kSize, kTime, kBandwidth, kRate, kPlain});
  const double value = dimension.bytes == 1 ? any_magnitude(0, 9) : any_magnitude(-9, 12);
  const std::string spelt = spell_quantity(value, dimension);
  const double read = parse_quantity(spelt, dimension).value;
  RC_LOG(spelt);
  RC_ASSERT(std::abs(read - value) <= 1e-14 * value);
  RC_ASSERT(spell_quantity(read, dimension) == spelt);
}

RC_GTEST_PROP(QuantityProperties, WhatIsShownReadsBackToItsDigits, ()) {
  const char* unit =
      any_of({unit::kBytes, unit::kSeconds, unit::kBandwidth, unit::kRate, unit::kRatio});
  const double value = any_magnitude(-9, 17);
  const std::string shown = format_quantity(value, unit);
  RC_LOG(shown);
  RC_ASSERT(std::abs(parse_quantity(shown, dimension_of(unit)).value - value) <= 0.00501 * value);
}

RC_GTEST_PROP(QuantityProperties, SpacesAndTheCaseOfABinaryUnitChangeNothing, ()) {
  const std::size_t number = any_below(100'000);
  const std::size_t power = any_below(4);
  const std::string unit = std::string(1, any_of({"KMGT", "kmgt"})[power]) + any_of({"iB", "IB"});
  const std::string text =
      any_of({"", " "}) + std::to_string(number) + any_of({"", " ", "  "}) + unit;
  RC_LOG(text);
  RC_ASSERT(parse_quantity(text, kSize).value == static_cast<double>(number << (10 * (power + 1))));
}

}  // namespace
}  // namespace ikbench
