// Replies that a small cluster of version 22.05 cannot be made to give. Their forms are those of
// node_state_string and node_state_string_complete in Slurm's src/common/slurm_protocol_defs.c, and
// of the GRES lists in src/interfaces/gres.c.

#include "harness/fleet/slurm/node.h"

#include <gtest/gtest.h>

namespace ikbench::slurm {
namespace {

constexpr Permissions kReservation{.in_reservation = true};
constexpr Permissions kEverything{.in_reservation = true, .power_up = true};

std::optional<Obstacle> obstacle(const char* state, const char* flags,
                                 const Permissions& permissions = {}) {
  return obstacle_of({"n1", "all", state, flags, "(null)", "none"}, permissions);
}

TEST(SlurmNode, OneThatAJobWouldBootNeedsPermission) {
  for (const auto& [state, flags] : {std::pair("idle~", "idle+cloud+powered_down"),
                                     {"idle~", "idle+cloud+powered_down+not_responding"},
                                     {"idle%", "idle+cloud+powering_down"},
                                     {"allocated!", "allocated+cloud+power_down"},
                                     {"maint", "idle+cloud+maintenance+powered_down+reserved"},
                                     {"mixed$", "mixed+maintenance+power_down+reserved"},
                                     {"idle~", ""}}) {
    SCOPED_TRACE(flags);
    EXPECT_TRUE(obstacle(state, flags, kReservation).value_or(Obstacle()).is_powered_down);
    EXPECT_FALSE(obstacle(state, flags, kEverything));
  }
}

TEST(SlurmNode, OneThatIsUpOrBootingTakesAJob) {
  EXPECT_FALSE(obstacle("idle", "idle+cloud"));
  EXPECT_FALSE(obstacle("mixed-", "mixed+planned"));
  EXPECT_FALSE(obstacle("allocated#", "allocated+cloud+not_responding+powering_up"));
}

TEST(SlurmNode, MaintenanceNeedsAReservation) {
  for (const auto& [state, flags] : {std::pair("maint", "idle+maintenance+reserved"),
                                     {"allocated$", "allocated+maintenance+reserved"},
                                     {"maint", ""}}) {
    SCOPED_TRACE(flags);
    EXPECT_TRUE(obstacle(state, flags));
    EXPECT_FALSE(obstacle(state, flags, kReservation));
  }
}

TEST(SlurmNode, NoPermissionAdmitsOneThatIsOutOfOrder) {
  for (const auto& [state, flags] : {std::pair("down~", "down+cloud+powered_down"),
                                     {"drained$", "idle+drain+maintenance+reserved"},
                                     {"maint*", "idle+maintenance+reserved+not_responding"},
                                     {"maint", "idle+maintenance+reboot_issued+reserved"},
                                     {"maint", "idle+fail+maintenance+reserved"},
                                     {"inval", "idle+drain+invalid_reg"}}) {
    EXPECT_TRUE(obstacle(state, flags, kEverything)) << flags;
  }
}

TEST(SlurmNode, GpusAreCountedOverTypesAndSockets) {
  for (const auto& [gres, count] :
       {std::pair("(null)", 0U),
        {"gpu:8", 8U},
        {"gpu", 1U},
        {"gpu:h100:8(S:0-1)", 8U},
        {"gpu:a100:3(S:0,2),gpu:1g.10gb:7(S:1),shard:a100:24(S:0,2)", 10U},
        {"gpu:3090:no_consume:2", 2U},
        {"gpu_memory:no_consume:80G,nic:2", 0U}}) {
    EXPECT_EQ(count_gpus({.gres = gres}), count) << gres;
  }
}

}  // namespace
}  // namespace ikbench::slurm
