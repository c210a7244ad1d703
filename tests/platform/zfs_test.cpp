#include <fmt/format.h>
#include <gmock/gmock.h>

#include "harness/platform/storage/caches.h"
#include "harness/platform/storage/traffic_audit.h"
#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr std::uint64_t kRecord = 128 << 10;
constexpr std::uint64_t kTotal = 100 * kRecord;

class Zfs : public SysrootTest {
 protected:
  Zfs() {
    count_own({});
    count_direct("tank", {});
  }

  void count_own(Traffic traffic) const {
    write("/proc/self/io",
          fmt::format("read_bytes: {}\nwrite_bytes: {}", traffic.read, traffic.written));
  }

  void count_direct(const std::string& pool, Traffic traffic) const {
    write("/proc/spl/kstat/zfs/" + pool + "/iostats",
          fmt::format("40 1 0x01 26 7072 1 2\nname  type data\narc_read_bytes   4    999\n"
                      "direct_read_bytes   4    {}\ndirect_write_bytes   4    {}",
                      traffic.read, traffic.written));
  }

  /// The counts after a case that claims `claimed`. Gives the refusal, or "".
  std::string audit(Traffic claimed, Traffic own, Traffic direct, std::size_t request = kRecord) {
    count_own({});
    count_direct("tank", {});
    const TrafficAudit audit(volume_);
    count_own(own);
    count_direct("tank", direct);
    try {
      Result result;
      audit.conclude(claimed, result, request);
      return lookup(result.effective, "bytes_counted").is_null() ? "not counted" : "";
    } catch (const NotADisk& refusal) {
      return refusal.what();
    }
  }

  Mount mount_{.type = "zfs", .source = "tank/models"};
  Volume volume_{.path = "/tank/models", .mount = mount_, .zfs = zfs_under(mount_, 0, kRecord)};
};

TEST_F(Zfs, DirectReadsAndWritesAreCounted) {
  EXPECT_EQ(audit({kTotal, kTotal}, {kTotal, kTotal}, {kTotal, kTotal}), "");
}

TEST_F(Zfs, WritesThatTheArcTookAreRefusedThoughTheProcessCountsThem) {
  EXPECT_THAT(audit({0, kTotal}, {0, kTotal}, {}), HasSubstr("direct=disabled"));
}

TEST_F(Zfs, AnotherProcesssReadsDoNotVouchForOurs) {
  EXPECT_THAT(audit({kTotal, 0}, {}, {kTotal, 0}), HasSubstr("has mapped the file"));
}

TEST_F(Zfs, EachSmallReadMustFetchAWholeRecord) {
  constexpr Traffic kSmall{100 * 4096UL, 0};
  EXPECT_EQ(audit(kSmall, {kTotal, 0}, {kTotal, 0}, 4096), "");
  EXPECT_THAT(audit(kSmall, {kTotal / 2, 0}, {kTotal / 2, 0}, 4096), HasSubstr("whole records"));
}

TEST_F(Zfs, OnlyWholeRecordsCanBeWritten) {
  EXPECT_NO_THROW(refuse_cached_writes(volume_, 2 * kRecord));
  for (const std::size_t size : {kRecord / 32, 3 * kRecord / 2}) {
    EXPECT_THAT([&] { refuse_cached_writes(volume_, size); },
                ThrowsMessage<NotADisk>(HasSubstr("`recordsize`, 128KiB")));
  }
}

TEST_F(Zfs, WithoutThePoolsCountOnlyReadsCanBeShown) {
  volume_.zfs = ZfsDataset{"hidden", kRecord};
  EXPECT_EQ(audit({kTotal, 0}, {kTotal, 0}, {}), "");
  EXPECT_THAT(audit({0, kTotal}, {0, kTotal}, {0, kTotal}), HasSubstr("/proc/spl/kstat/zfs"));
}

TEST_F(Zfs, AMountThatNamesNoPoolIsHeldToThemAll) {
  count_direct("tank", {1, 2});
  count_direct("other", {10, 20});
  EXPECT_EQ(zfs_under(mount_, 0, kRecord).value().direct_traffic().value().written, 2);
  const auto unlisted = zfs_under({.type = "unknown"}, 0x2fc12fc1, kRecord);
  EXPECT_EQ(unlisted.value().direct_traffic().value().written, 22);
}

TEST_F(Zfs, AnOverlayOnAnOldVersionIsRefused) {
  // Before 2.3 the process's count has every read, so the audit would pass the ARC's speed.
  write("/sys/module/zfs/version", "2.2.7-1");
  write("/sys/module/zfs/parameters/zfs_dio_enabled", "");
  write("/proc/spl/kstat/zfs/tank/iostats", "trim_bytes_written   4    0");
  const Mount overlay{.type = "overlay"};
  EXPECT_FALSE(zfs_under(overlay, 0, 4096));
  const Volume volume{.mount = overlay, .zfs = zfs_under(overlay, 0, kRecord)};
  EXPECT_THAT([&] { refuse_known_caches(volume); },
              ThrowsMessage<NotADisk>(HasSubstr("ZFS 2.2.7-1 accepts O_DIRECT and ignores it")));
}

TEST_F(Zfs, AFileSystemOnAZvolIsRefused) {
  const Volume volume{.device = BlockDevice{.name = "zd16p1", .disks = {{.name = "zd16"}}}};
  EXPECT_THAT([&] { refuse_known_caches(volume); }, ThrowsMessage<NotADisk>(HasSubstr("zvol")));
}

}  // namespace
}  // namespace ikbench::platform
