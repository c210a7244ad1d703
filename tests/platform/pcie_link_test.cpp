#include "harness/platform/device/pcie_link.h"

#include <gtest/gtest.h>

namespace ikbench::platform {
namespace {

TEST(PcieLink, CarriesThePublishedRates) {
  const double gigabytes_at_x16[] = {4, 8, 15.75, 31.51, 63.02, 121};
  for (int generation = 1; generation <= 6; ++generation) {
    EXPECT_NEAR((PcieLink{generation, 16}.rate() / 1e9), gigabytes_at_x16[generation - 1], 0.005);
  }
  EXPECT_NEAR((PcieLink{3, 4}.rate() / 1e9), 3.94, 0.005);
}

TEST(PcieLink, ReadsWhatPeopleWrite) {
  for (const char* text : {"gen5 x16", "Gen5x16", " GEN5  X16 "}) {
    EXPECT_EQ(PcieLink::parse(text), (PcieLink{5, 16})) << text;
  }
  for (const char* text : {"", "gen5", "x16", "5 x16", "gen0 x16", "gen7 x16", "gen4 x3",
                           "gen-4 x16", "gen4 x16 x8", "gen4 x4294967312"}) {
    EXPECT_EQ(PcieLink::parse(text), std::nullopt) << text;
  }
}

TEST(PcieLink, ReadsWhatKernelsWrite) {
  EXPECT_EQ(PcieLink::from_sysfs("16.0 GT/s PCIe", 8), (PcieLink{4, 8}));
  EXPECT_EQ(PcieLink::from_sysfs("8 GT/s", 16), (PcieLink{3, 16}));
  EXPECT_EQ(PcieLink::from_sysfs("2.5 GT/s PCIe", 1), (PcieLink{1, 1}));
  EXPECT_EQ(PcieLink::from_sysfs("Unknown", 16), std::nullopt);
  EXPECT_EQ(PcieLink::from_sysfs("16.0 GT/s PCIe", 0), std::nullopt);
  EXPECT_EQ(PcieLink::from_sysfs("16.0 GT/s PCIe", 255), std::nullopt);
}

TEST(PcieLink, AShortfallNamesWhatWasLost) {
  EXPECT_EQ(shortfall({4, 8}, {4, 16}), "half of the 16 lanes expected");
  EXPECT_EQ(shortfall({3, 16}, {4, 16}), "1 generation below the Gen4 expected");
  EXPECT_EQ(shortfall({3, 4}, {5, 16}),
            "4 of the 16 lanes expected, and 2 generations below the Gen5 expected");
  EXPECT_EQ(shortfall({4, 16}, {4, 16}), std::nullopt);
  EXPECT_EQ(shortfall({5, 8}, {4, 16}), std::nullopt);
}

}  // namespace
}  // namespace ikbench::platform
