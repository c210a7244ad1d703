#include <gmock/gmock.h>
#include <ikbench/interface.h>

#include "harness/platform/memory_budget.h"
#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::uint64_t kGiB = 1 << 30;

class Budget : public SysrootTest {
 protected:
  Budget() {
    write("/proc/meminfo", "MemTotal: 134217728 kB\nMemFree: 1 kB\nMemAvailable: 67108864 kB");
    write("/proc/self/limits", "Max address space         unlimited    unlimited    bytes");
    write("/proc/self/cgroup", "0::/job/step");
    write("/sys/fs/cgroup/job/step/memory.max", "max");
  }

  void write_gibibytes(const std::string& path, std::uint64_t count) const {
    write("/sys/fs/cgroup/" + path, std::to_string(count * kGiB));
  }
};

TEST_F(Budget, WithNoLimitIsWhatTheMachineHasAvailable) {
  EXPECT_THAT(available_memory(), FieldsAre(64 * kGiB, "the machine"));
  EXPECT_EQ(cgroup_memory_limit(), std::nullopt);
}

TEST_F(Budget, TheFullestAncestorDecides) {
  write_gibibytes("job/step/memory.max", 8);
  write_gibibytes("job/step/memory.current", 1);
  write_gibibytes("job/memory.max", 16);
  write_gibibytes("job/memory.current", 14);
  EXPECT_THAT(available_memory(), FieldsAre(2 * kGiB, "the cgroup"));
  EXPECT_EQ(cgroup_memory_limit(), 8 * kGiB);
}

TEST_F(Budget, TheSoftLimitOnAddressSpaceCountsLessWhatIsMapped) {
  write("/proc/self/limits", "Max address space         4294967296   unlimited    bytes");
  write("/proc/self/status", "VmPeak:\t 2097152 kB\nVmSize:\t 1048576 kB");
  EXPECT_THAT(available_memory(), FieldsAre(3 * kGiB, HasSubstr("ulimit -v")));
  write("/proc/self/status", "VmSize:\t 8388608 kB");
  EXPECT_EQ(available_memory().bytes, 0);
}

TEST_F(Budget, PageCacheCountsAsFree) {
  write_gibibytes("job/memory.max", 8);
  write_gibibytes("job/memory.current", 8);
  write("/sys/fs/cgroup/job/memory.stat", "inactive_file 2147483648\nactive_file 1073741824");
  EXPECT_EQ(available_memory().bytes, 3 * kGiB);
}

TEST_F(Budget, AGroupOverItsLimitHasNothingLeft) {
  write_gibibytes("job/memory.max", 1);
  write_gibibytes("job/memory.current", 2);
  EXPECT_EQ(available_memory().bytes, 0);
}

TEST_F(Budget, Version1CountsTheCacheOfTheWholeSubtree) {
  write("/proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job:7");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  write_gibibytes("memory/slurm/job:7/memory.limit_in_bytes", 4);
  write_gibibytes("memory/slurm/job:7/memory.usage_in_bytes", 3);
  write("/sys/fs/cgroup/memory/slurm/job:7/memory.stat",
        "inactive_file 5\ntotal_inactive_file 1073741824");
  EXPECT_THAT(available_memory(), FieldsAre(2 * kGiB, "the cgroup"));
}

TEST_F(Budget, Version1HasANumberForNoLimit) {
  write("/proc/self/cgroup", "4:memory:/");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712");
  EXPECT_EQ(cgroup_memory_limit(), std::nullopt);
}

TEST_F(Budget, InAContainerTheMountIsTheGroup) {
  write("/proc/self/cgroup", "4:memory:/docker/not-mounted-here");
  write_gibibytes("memory/memory.limit_in_bytes", 2);
  EXPECT_EQ(available_memory().bytes, 2 * kGiB);
}

TEST_F(Budget, ANodeHasItsFreeMemoryAndItsPageCache) {
  write("/sys/devices/system/node/node8/meminfo",
        "Node 8 MemFree: 1048576 kB\nNode 8 Active(file): 1048576 kB\n"
        "Node 8 Inactive(file): 2097152 kB");
  EXPECT_THAT(available_memory(8), FieldsAre(4 * kGiB, "NUMA node 8"));
}

TEST_F(Budget, MoreThanNineTenthsIsSkippedWithBothFigures) {
  EXPECT_NO_THROW(require_memory(57.0 * kGiB));
  EXPECT_THAT([] { require_memory(58.0 * kGiB); },
              ThrowsMessage<Skip>(AllOf(HasSubstr("58 GiB"), HasSubstr("64 GiB"))));
}

}  // namespace
}  // namespace ikbench::platform
