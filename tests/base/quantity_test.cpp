#include "harness/base/quantity.h"

#include <gtest/gtest.h>

#include <random>

#include "harness/base/mistake.h"

namespace ikbench {
namespace {

TEST(Quantity, ReadsWhatPeopleWrite) {
  const std::tuple<const char*, double, Dimension> rows[] = {
      {"256MiB", 0x1p28, kSize}, {"256 mib", 0x1p28, kSize}, {"1.5GiB", 0x1.8p30, kSize},
      {"4k", 4096, kSize},       {"4kB", 4000, kSize},       {"64", 64, kSize},
      {"1m", 0x1p20, kSize},     {"1m", 60, kTime},          {"200ms", 0.2, kTime},
      {"3 µs", 3e-6, kTime},     {"2h", 7200, kTime},        {"20GB/s", 2e10, kBandwidth},
      {"100/s", 100, kRate},     {"65%", 0.65, kPlain},      {"1GiB/s", 0x1p30, kBandwidth},
      {"50 tokens/s", 50, kRate}};
  for (const auto& [text, value, dimension] : rows) {
    EXPECT_EQ(parse_quantity(text, dimension).value, value) << text;
  }
}

TEST(Quantity, RefusesWhatItWouldHaveToGuess) {
  const std::pair<const char*, Dimension> rows[] = {
      {"5", kTime},     {"5", kBandwidth},     {"4k", kRate},         {"5Gb/s", kBandwidth},
      {"1Gb", kSize},   {"5Gbps", kBandwidth}, {"5gb/s", kBandwidth}, {"1,5GiB", kSize},
      {"1_000", kSize}, {"nan", kPlain},       {"inf", kPlain},       {"1e308PB", kSize},
      {"", kSize},      {"0x10", kSize},       {"5GB", kBandwidth}};
  for (const auto& [text, dimension] : rows) {
    EXPECT_THROW(parse_quantity(text, dimension), Mistake) << text;
  }
}

TEST(Quantity, ASpelledSizeReadsBackExactly) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20'000; ++i) {
    const auto size = static_cast<double>((random() >> (34 + random() % 30)) << (random() % 20));
    const std::string spelled = spell_quantity(size, kSize);
    ASSERT_EQ(parse_quantity(spelled, kSize).value, size) << spelled;
  }
}

TEST(Quantity, IsShownInTheUnitThatItRoundsTo) {
  EXPECT_EQ(format_quantity(2.4949e10, unit::kBandwidth), "24.9 GB/s");
  EXPECT_EQ(format_quantity(999.96e6, unit::kBandwidth), "1.00 GB/s");
  EXPECT_EQ(format_quantity(0.00099999, unit::kSeconds), "1.00 ms");
  EXPECT_EQ(format_quantity(0x1p28, unit::kBytes), "256 MiB");
  EXPECT_EQ(format_quantity(0.7912, unit::kRatio), "79.1%");
  EXPECT_EQ(format_quantity(12345, unit::kCount), "12345");
}

}  // namespace
}  // namespace ikbench
