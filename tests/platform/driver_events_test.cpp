#include "harness/platform/device/driver_events.h"

#include <gtest/gtest.h>

namespace ikbench::platform {
namespace {

std::optional<Blame> blame_for(const char* line,
                               const std::set<int>& xids = usual_hardware_xids()) {
  const auto event = event_in_log(line, "0000:44:00.0", xids);
  return event ? std::optional(event->blame) : std::nullopt;
}

TEST(DriverEvents, XidsAreToldApart) {
  EXPECT_EQ(blame_for("4,9,1,-;NVRM: Xid (PCI:0000:44:00): 79, pid=1, gone"), Blame::Hardware);
  EXPECT_EQ(blame_for("NVRM: Xid (PCI:0000:44:00): 13, pid=1"), Blame::Software);
  EXPECT_EQ(blame_for("NVRM: Xid (PCI:0000:44:00): 94, pid=1"), Blame::Either);
  EXPECT_EQ(blame_for("NVRM: Xid (PCI:0000:44:00): 7, pid=1"), Blame::Either);
  EXPECT_EQ(blame_for("NVRM: GPU 0000:44:00.0: GPU has fallen off the bus."), Blame::Hardware);
}

TEST(DriverEvents, TheListOfTheHardwaresIsASetting) {
  EXPECT_EQ(blame_for("NVRM: Xid (PCI:0000:44:00): 13, pid=1", {13}), Blame::Hardware);
  EXPECT_EQ(blame_for("NVRM: Xid (PCI:0000:44:00): 79, pid=1", {13}), Blame::Either);
}

TEST(DriverEvents, AmdgpusLinesAreToldApart) {
  EXPECT_EQ(
      blame_for(
          "amdgpu 0000:44:00.0: amdgpu: 2 uncorrectable hardware errors detected in umc block"),
      Blame::Hardware);
  EXPECT_EQ(blame_for("amdgpu 0000:44:00.0: [gfxhub] page fault (src_id:0 ring:24)"),
            Blame::Software);
  EXPECT_EQ(blame_for("amdgpu 0000:44:00.0: amdgpu: GPU reset begin!"), Blame::Either);
}

TEST(DriverEvents, OtherGpusAndOtherLinesDoNotCount) {
  for (const char* line :
       {"NVRM: Xid (PCI:0000:45:00): 79, pid=1", "NVRM: Xid (PCI:0001:44:00): 79",
        "NVRM: Xid (PCI:0000:44:00): ", "amdgpu 0000:45:00.0: GPU reset begin!",
        "amdgpu 0000:44:00.0: 1 correctable hardware errors detected in umc block",
        "amdgpu 0000:44:00.0: 2 uncorrectable hardware errors detected in total in umc block"})
    EXPECT_EQ(blame_for(line), std::nullopt) << line;
}

}  // namespace
}  // namespace ikbench::platform
