#include "harness/platform/device/pci_tree.h"

#include <gmock/gmock.h>

#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using ::testing::ElementsAre;
using ::testing::Field;

constexpr const char* kCard = "0000:03:00.0";

class PciTree : public SysrootTest {
 protected:
  /// Adds a port or card below `parent`, and gives its folder.
  std::string add(const std::string& parent, const std::string& address, const char* most_speed,
                  int most_width, const char* speed, int width) const {
    std::string folder = parent + "/" + address;
    write(folder + "/max_link_speed", most_speed);
    write(folder + "/max_link_width", std::to_string(most_width));
    write(folder + "/current_link_speed", speed);
    write(folder + "/current_link_width", std::to_string(width));
    std::filesystem::create_directory_symlink(place_of(folder),
                                              place_of("/sys/bus/pci/devices/" + address));
    return folder;
  }

  /// A Gen5 x16 switch in a Gen4 x8 slot.
  std::string add_switch() const {
    const std::string root = add(kBus, "0000:00:01.0", kGen4, 8, kGen4, 8);
    return add(root, "0000:01:00.0", kGen5, 16, kGen4, 8);
  }

  static constexpr const char* kBus = "/sys/devices/pci0000:00";
  static constexpr const char* kGen4 = "16.0 GT/s PCIe";
  static constexpr const char* kGen5 = "32.0 GT/s PCIe";
};

TEST(PciAddress, IsSpelledAsSysfsDoes) {
  EXPECT_EQ(canonical_pci_address("00000000:3B:00.0"), "0000:3b:00.0");
  EXPECT_EQ(canonical_pci_address("10000:e1:1f.7"), "10000:e1:1f.7");
  for (const char* text : {"", "pci0000:00", "3b:00.0", "0000:3b:00", "0000:3b:00.0/.."}) {
    EXPECT_EQ(canonical_pci_address(text), std::nullopt) << text;
  }
}

TEST_F(PciTree, TheNarrowestHopMayBeAboveASwitch) {
  add(add(add_switch(), "0000:02:00.0", kGen5, 16, kGen5, 16), kCard, kGen5, 16, kGen5, 16);
  const std::vector<Hop> hops = hops_above(kCard);
  ASSERT_EQ(hops.size(), 2);
  EXPECT_EQ(hops[0].current, (PcieLink{5, 16}));
  EXPECT_EQ(hops[1].supported, (PcieLink{4, 8}));
  EXPECT_EQ(narrowest(hops, &Hop::current)->address, "0000:01:00.0");
}

TEST_F(PciTree, TwoEndsAgreeOnTheLesserGenerationAndTheLesserWidth) {
  add(add(kBus, "0000:00:01.0", kGen4, 16, kGen4, 8), kCard, kGen5, 8, kGen4, 8);
  EXPECT_EQ(hops_above(kCard).at(0).supported, (PcieLink{4, 8}));
}

TEST_F(PciTree, SeparateLinksDoNotCombineTheirLimits) {
  const std::string root = add(kBus, "0000:00:01.0", kGen5, 8, kGen5, 8);
  const std::string upstream = add(root, "0000:01:00.0", kGen5, 16, kGen5, 8);
  add(add(upstream, "0000:02:00.0", kGen5, 16, kGen4, 16), kCard, kGen4, 16, kGen4, 16);
  const std::vector<Hop> hops = hops_above(kCard);
  EXPECT_EQ(narrowest(hops, &Hop::supported)->supported, (PcieLink{4, 16}));
}

TEST_F(PciTree, PeersUnderOneSwitchDoNotCrossItsUplink) {
  const std::string upstream = add_switch();
  add(add(upstream, "0000:02:00.0", kGen5, 16, kGen5, 16), kCard, kGen5, 16, kGen5, 16);
  add(add(upstream, "0000:02:01.0", kGen5, 16, kGen5, 16), "0000:04:00.0", kGen5, 16, kGen5, 16);
  EXPECT_THAT(hops_between(hops_above(kCard), hops_above("0000:04:00.0")),
              ElementsAre(Field(&Hop::address, kCard), Field(&Hop::address, "0000:04:00.0")));
}

TEST_F(PciTree, AVirtualMachineMayKnowNothing) {
  add(kBus, kCard, "Unknown", 255, "Unknown", 0);
  for (const char* address : {kCard, "0000:99:00.0"}) {
    const std::vector<Hop> hops = hops_above(address);
    EXPECT_EQ(hops.size(), 1);
    EXPECT_EQ(narrowest(hops, &Hop::supported), nullptr);
    EXPECT_EQ(narrowest(hops, &Hop::current), nullptr);
    EXPECT_EQ(numa_node_of(address), std::nullopt);
  }
}

}  // namespace
}  // namespace ikbench::platform
