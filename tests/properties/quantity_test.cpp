#include "harness/base/quantity.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/properties/chance.h"

namespace ikbench {
namespace {

double any_magnitude(Chance& chance, int least_exponent, int exponents) {
  return static_cast<double>(1 + chance.below(999'999)) *
         std::pow(10.0, least_exponent + static_cast<int>(chance.below(exponents)));
}

TEST(QuantityProperties, ASpellingReadsBackAndIsItsOwnSpelling) {
  Chance chance(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const Dimension dimension = chance.pick({kSize, kTime, kBandwidth, kRate, kPlain});
    const double value =
        dimension.bytes == 1 ? any_magnitude(chance, 0, 9) : any_magnitude(chance, -9, 12);
    const std::string spelt = spell_quantity(value, dimension);
    const double read = parse_quantity(spelt, dimension).value;
    ASSERT_NEAR(read, value, 1e-14 * value) << spelt;
    ASSERT_EQ(spell_quantity(read, dimension), spelt);
  }
}

TEST(QuantityProperties, WhatIsShownReadsBackToItsDigits) {
  Chance chance(2);
  for (int trial = 0; trial < 20'000; ++trial) {
    const char* unit =
        chance.pick({unit::kBytes, unit::kSeconds, unit::kBandwidth, unit::kRate, unit::kRatio});
    const double value = any_magnitude(chance, -9, 17);
    const std::string shown = format_quantity(value, unit);
    ASSERT_NEAR(parse_quantity(shown, dimension_of(unit)).value, value, 0.00501 * value) << shown;
  }
}

TEST(QuantityProperties, SpacesAndTheCaseOfABinaryUnitChangeNothing) {
  Chance chance(3);
  for (int trial = 0; trial < 5000; ++trial) {
    const std::size_t number = chance.below(100'000);
    const std::size_t power = chance.below(4);
    const std::string unit =
        std::string(1, chance.pick({"KMGT", "kmgt"})[power]) + chance.pick({"iB", "IB"});
    const std::string text =
        chance.pick({"", " "}) + std::to_string(number) + chance.pick({"", " ", "  "}) + unit;
    ASSERT_EQ(parse_quantity(text, kSize).value, static_cast<double>(number << (10 * (power + 1))))
        << text;
  }
}

}  // namespace
}  // namespace ikbench
