#include "harness/platform/host.h"

#include <fmt/format.h>

#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

class Hosts : public SysrootTest {
 protected:
  /// In the form of Linux's arch/arm64/kernel/cpuinfo.c.
  static std::string core(const char* implementer, const char* part) {
    return fmt::format(
        "processor\t: 0\nBogoMIPS\t: 2000.00\nFeatures\t: fp asimd\nCPU implementer\t: {}\n"
        "CPU architecture: 8\nCPU variant\t: 0x0\nCPU part\t: {}\nCPU revision\t: 0\n\n",
        implementer, part);
  }

  std::optional<std::string> cpu_of(const std::string& cpuinfo) const {
    write("/proc/cpuinfo", cpuinfo);
    return describe_host().cpu;
  }
};

TEST_F(Hosts, AnArmCpuIsNamedByItsImplementerAndPart) {
  EXPECT_EQ(cpu_of(core("0x41", "0xd4f") + core("0x41", "0xd4f")), "Neoverse-V2");
  EXPECT_EQ(cpu_of(core("0x41", "0xd49")), "Neoverse-N2");
  EXPECT_EQ(cpu_of(core("0x6d", "0xd49")), "Azure Cobalt 100");
}

TEST_F(Hosts, AnUnknownPairStaysNumbers) {
  EXPECT_EQ(cpu_of(core("0x41", "0xfff")), "implementer 0x41 part 0xfff");
  EXPECT_EQ(cpu_of(core("0x7a", "0xd4f")), "implementer 0x7a part 0xd4f");
}

TEST_F(Hosts, EachKindOfCoreIsNamedInAnyOrder) {
  const std::string big = core("0x41", "0xd85");
  const std::string little = core("0x41", "0xd87");
  EXPECT_EQ(cpu_of(big + little + big), "Cortex-A725 + Cortex-X925");
  EXPECT_EQ(cpu_of(little + big), "Cortex-A725 + Cortex-X925");
}

TEST_F(Hosts, AModelNameComesFirstAndNoneIsMadeUp) {
  EXPECT_EQ(cpu_of("model name\t: ARMv8 Processor rev 1 (v8l)\n" + core("0x41", "0xd42")),
            "ARMv8 Processor rev 1 (v8l)");
  EXPECT_EQ(cpu_of("processor\t: 0"), std::nullopt);
}

TEST_F(Hosts, GvisorIsKnownByItsReleaseOrItsDate) {
  write("/proc/sys/kernel/osrelease", "4.4.0");
  write("/proc/version", "Linux version 4.4.0 #1 SMP Mon Jan 11 09:00:00 UTC 2016");
  EXPECT_FALSE(is_gvisor());
  write("/proc/sys/kernel/osrelease", "4.19.0-gvisor");
  EXPECT_TRUE(is_gvisor());
  write("/proc/sys/kernel/osrelease", "4.4.0");
  write("/proc/version", "Linux version 4.4.0 #1 SMP Sun Jan 10 15:06:54 PST 2016");
  EXPECT_TRUE(is_gvisor());
}

}  // namespace
}  // namespace ikbench::platform
