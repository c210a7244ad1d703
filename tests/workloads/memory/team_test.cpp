#include "harness/workloads/memory/team.h"

#include <gtest/gtest.h>
#include <sched.h>

namespace ikbench::memory {
namespace {

int allowed_cpu_count() {
  cpu_set_t set;
  EXPECT_EQ(::sched_getaffinity(0, sizeof set, &set), 0);
  return CPU_COUNT(&set);
}

TEST(Team, PinsEachMemberAndFreesTheCallerAfterwards) {
  const std::vector<int>& cpus = platform::topology().cpus;
  const int before = allowed_cpu_count();
  {
    Team team(cpus);
    EXPECT_TRUE(team.pinned());
    team.run([&](std::size_t member) {
      EXPECT_EQ(::sched_getcpu(), cpus[member]);
      EXPECT_EQ(allowed_cpu_count(), 1);
    });
  }
  EXPECT_EQ(allowed_cpu_count(), before);
}

TEST(Team, RunsEachJobOnceOnEveryMemberEvenOnOneCpu) {
  Team team(std::vector(3, platform::topology().cpus.front()));
  std::vector<int> runs(3);
  for (int round = 1; round <= 20; ++round) {
    team.run([&](std::size_t member) { ++runs[member]; });
    ASSERT_EQ(runs, std::vector(3, round));
  }
}

TEST(Team, TimesItsSlowestMember) {
  constexpr std::chrono::milliseconds kDelay(20);
  Team team(std::vector(2, platform::topology().cpus.front()));
  const Seconds time = team.run([&](std::size_t member) {
    if (member == 1) std::this_thread::sleep_for(kDelay);
  });
  EXPECT_GE(time, kDelay);
}

TEST(Team, SaysWhenAMemberCouldNotBePinned) {
  constexpr int kAbsentCpu = 8191;
  EXPECT_FALSE(Team({platform::topology().cpus.front(), kAbsentCpu}).pinned());
}

}  // namespace
}  // namespace ikbench::memory
