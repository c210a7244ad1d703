#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/sysmacros.h>

#include "harness/os/descriptor.h"
#include "harness/platform/storage/caches.h"
#include "harness/platform/storage/direct_io.h"
#include "harness/platform/storage/traffic_audit.h"
#include "harness/platform/storage/volume_report.h"
#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

TEST(Mounts, EscapesAndOptionalFieldsAreRead) {
  const std::vector<Mount> mounts = parse_mounts(
      "nonsense\n"
      "36 35 259:2 /a\\134b /mnt/my\\040disk rw shared:1 master:2 - xfs /dev/nvme0n1p2 rw\n"
      "37 35 0:50 / /cut rw -\n");
  ASSERT_EQ(mounts.size(), 1);
  EXPECT_EQ(mounts[0].device, makedev(259, 2));
  EXPECT_EQ(mounts[0].root, "/a\\b");
  EXPECT_EQ(mounts[0].point, "/mnt/my disk");
  EXPECT_EQ(mounts[0].source, "/dev/nvme0n1p2");
}

/// A machine on which /var/tmp is whatever the test mounts there.
class Volumes : public SysrootTest {
 protected:
  Volumes() { write("/proc/cpuinfo", "flags : fpu sse2"); }

  void link(const std::string& from, const std::string& to) const {
    std::filesystem::create_directory_symlink(place_of(to), place_of(from));
  }

  /// Gives the disk's folder.
  std::string add_drive(const std::string& name, const std::string& address,
                        const std::string& transport = "pcie", const std::string& lanes = "4") {
    const std::string card = "/sys/devices/pci0000:00/" + address;
    write(card + "/max_link_speed", "16.0 GT/s PCIe");
    write(card + "/current_link_speed", "16.0 GT/s PCIe");
    write(card + "/max_link_width", "4");
    write(card + "/current_link_width", lanes);
    link("/sys/bus/pci/devices/" + address, card);
    const std::string controller = card + "/nvme/" + name;
    write(controller + "/model", "Some Drive      ");
    write(controller + "/transport", transport);
    write(controller + "/address", address);
    link(controller + "/" + name + "n1/device", controller);
    return controller + "/" + name + "n1";
  }

  Volume mount(const std::string& type, const std::string& device = "") {
    if (!device.empty()) {
      write(device + "/stat", "0 0 0 0 0 0 0 0");
      link(type == "btrfs" ? "/sys/class/block/made-up" : "/sys/dev/block/250:77", device);
    }
    write("/proc/self/mountinfo",
          std::to_string(id_) + " 1 250:77 / /var/tmp rw - " + type + " /dev/made-up rw");
    return volume_of("/var/tmp");
  }

  static Verdict local(const Volume& volume) {
    Result result;
    check_requirements(Json{{"require", Json::array({"Local"})}}, volume, result);
    return result.checks.at(0).verdict;
  }

 private:
  int id_ = mount_of(Descriptor(::open("/var/tmp", O_PATH)).get()).value().id;
};

TEST_F(Volumes, SharedAndNetworkMountsAreNotLocal) {
  const std::map<std::string, Medium> media{{"nfs4", Medium::Network},
                                            {"lustre", Medium::Network},
                                            {"9p", Medium::HostShare},
                                            {"virtiofs", Medium::HostShare},
                                            {"fuse.new", Medium::Fuse}};
  for (const auto& [type, medium] : media) {
    EXPECT_EQ(mount(type).medium, medium) << type;
    EXPECT_EQ(local(mount(type)), Verdict::Fail) << type;
  }
  EXPECT_EQ(local(mount("zfs")), Verdict::Unproven);
}

TEST_F(Volumes, ARaidOfPartitionsHasItsDrivesAndTheirLinks) {
  const std::string first = add_drive("nvme0", "0000:01:00.0") + "/nvme0n1p1";
  write(first + "/partition", "1");
  link("/sys/devices/virtual/block/md0/slaves/nvme0n1p1", first);
  link("/sys/devices/virtual/block/md0/slaves/nvme1n1",
       add_drive("nvme1", "0000:02:00.0", "pcie", "2"));
  const Volume volume = mount("xfs", "/sys/devices/virtual/block/md0");
  EXPECT_EQ(volume.description(), "xfs on md0 over 2 disks (Some Drive), mounted at /var/tmp");
  EXPECT_EQ(local(volume), Verdict::Pass);
  Result result;
  describe_volume(volume, 1, result);
  EXPECT_NEAR(std::get<Exact>(result.metrics.at("link_limit")).value, 15.75e9, 0.01e9);
  EXPECT_NEAR(result.ceilings.at(0).value, 15.75e9, 0.01e9);
  EXPECT_THAT(result.findings, ElementsAre(HasSubstr("0000:02:00.0 runs at Gen4 x2")));
}

TEST_F(Volumes, AVirtualMachinesLinkIsNoLimit) {
  write("/proc/cpuinfo", "flags : fpu hypervisor");
  Result result;
  describe_volume(mount("ext4", add_drive("nvme0", "0000:01:00.0")), 1, result);
  EXPECT_TRUE(result.ceilings.empty());
  EXPECT_THAT(result.limitations, Contains(HasSubstr("virtual machine")));
}

TEST_F(Volumes, ADriveOverTheNetworkIsNotLocal) {
  const std::string subsystem = "/sys/devices/virtual/nvme-subsystem/nvme-subsys0";
  link(subsystem + "/nvme0", add_drive("nvme0", "0000:01:00.0", "tcp") + "/..");
  link(subsystem + "/nvme0n1/device", subsystem);
  EXPECT_EQ(mount("ext4", subsystem + "/nvme0n1").medium, Medium::Network);
}

TEST_F(Volumes, AnIscsiDiskIsNotLocal) {
  const std::string disk = "/sys/devices/platform/host3/session1/target3:0:0/3:0:0:1/block/sdb";
  write(disk + "/device/model", "Some LUN");
  EXPECT_EQ(mount("ext4", disk).medium, Medium::Network);
}

TEST_F(Volumes, ARamDiskInABtrfsPoolIsRefused) {
  const std::string drive = add_drive("nvme0", "0000:01:00.0");
  write("/sys/devices/virtual/block/zram0/size", "8");
  link("/sys/fs/btrfs/pool/devices/nvme0n1", drive);
  link("/sys/fs/btrfs/pool/devices/zram0", "/sys/devices/virtual/block/zram0");
  EXPECT_THROW(refuse_known_caches(mount("btrfs", drive)), std::runtime_error);
}

TEST_F(Volumes, TheAuditNeedsTheKernelsCountToReachTheClaim) {
  const std::string drive = add_drive("nvme0", "0000:01:00.0");
  const Volume volume = mount("ext4", drive);
  write("/proc/self/io", "read_bytes: 5000\nwrite_bytes: 0\ncancelled_write_bytes: 9000");
  const TrafficAudit audit(volume);
  write("/proc/self/io", "read_bytes: 6000\nwrite_bytes: 2000\ncancelled_write_bytes: 9000");
  Result result;
  EXPECT_THROW(audit.conclude({1020, 2000}, result), std::runtime_error);
  EXPECT_THROW(audit.conclude({1000, 2040}, result), std::runtime_error);
  audit.conclude({1000, 2000}, result);
  EXPECT_THAT(result.findings, ElementsAre());

  write(drive + "/stat", "1 0 1048576 0 1 0 1048576 0");
  audit.conclude({1000, 2000}, result);
  EXPECT_THAT(result.findings, ElementsAre(HasSubstr("nvme0n1 also moved 1")));

  write("/proc/self/io", "");
  audit.conclude({1000, 2000}, result);
  EXPECT_THAT(result.limitations, ElementsAre(HasSubstr("keeps no count")));
}

TEST_F(Volumes, AFileSystemThatIgnoresDirectIoIsFoundOutByThePageCache) {
  const Volume volume = mount("newfs");
  const Descriptor file(::open("/var/tmp", O_TMPFILE | O_RDWR, 0600));
  write_all(file.get(), std::string(1 << 20, 'x'), "a test's file");
  ASSERT_EQ(::fdatasync(file.get()), 0);
  // Without the flag, a real file system does what such a one would do with it.
  EXPECT_THROW(refuse_page_cache(file.get(), volume), NotADisk);
  enable_direct_io(file.get(), volume);
  EXPECT_NO_THROW(refuse_page_cache(file.get(), volume));
}

}  // namespace
}  // namespace ikbench::platform
