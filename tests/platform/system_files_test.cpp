#include "harness/os/system_files.h"

#include "tests/platform/sysroot.h"

namespace ikbench::platform {
namespace {

using SystemFiles = SysrootTest;

TEST_F(SystemFiles, TheSysrootStandsInOnlyForWhatItHolds) {
  write("/proc/meminfo", "  made up  ");
  EXPECT_TRUE(system_is_simulated());
  EXPECT_EQ(read_line(system_path("/proc/meminfo")), "made up");
  EXPECT_EQ(system_path("/proc/cpuinfo"), "/proc/cpuinfo");
}

TEST_F(SystemFiles, AnEmptyVariableSimulatesNothing) {
  ::setenv("IKBENCH_SYSROOT", "", 1);
  EXPECT_FALSE(system_is_simulated());
}

TEST_F(SystemFiles, WhatCannotBeReadIsNotZero) {
  write("/word", "max");
  write("/negative", "-1");
  EXPECT_EQ(read_integer(place_of("/word")), std::nullopt);
  EXPECT_EQ(read_integer(place_of("/missing")), std::nullopt);
  EXPECT_EQ(read_line(place_of("/word").parent_path()), std::nullopt);
  EXPECT_EQ(read_integer(place_of("/negative")), -1);
}

TEST_F(SystemFiles, IdListsHaveRangesAndGaps) {
  write("/ids", "0-2,8,250-251");
  write("/empty", "");
  write("/absurd", "0-99999999999");
  EXPECT_EQ(read_id_list(place_of("/ids")), (std::vector{0, 1, 2, 8, 250, 251}));
  for (const char* name : {"/empty", "/absurd", "/missing"}) {
    EXPECT_TRUE(read_id_list(place_of(name)).empty()) << name;
  }
}

TEST(Fields, AreWholeWords) {
  const char* text = "inactive_file 1\nactive_file_extra 2\nactive_file 3\nNode 0 MemFree:  4 kB";
  EXPECT_EQ(integer_field_of(text, "active_file"), 3);
  EXPECT_EQ(integer_field_of(text, "MemFree"), 4096);
  EXPECT_EQ(integer_field_of(text, "Free"), std::nullopt);
  EXPECT_EQ(field_of("model name\t: A CPU @ 2 GHz\nflags : x", "model name"), "A CPU @ 2 GHz");
}

}  // namespace
}  // namespace ikbench::platform
