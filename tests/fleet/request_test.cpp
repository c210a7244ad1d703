#include "harness/fleet/slurm/request.h"

#include <gtest/gtest.h>

#include <algorithm>

namespace ikbench::slurm {
namespace {

using Words = std::vector<std::string>;

/// Those that start so, for a node with eight GPUs.
Words options(const char* start, const Words& own) {
  Words found = sbatch_options({.deadline = Seconds(60), .gpus = 8}, own);
  std::erase_if(found, [&](const std::string& option) { return !option.starts_with(start); });
  return found;
}

TEST(SlurmRequest, AllGpusAreAskedForUnlessTheUserSaysWhich) {
  EXPECT_EQ(options("--gres", {}), Words{"--gres=gpu:8"});
  EXPECT_EQ(options("--gres=", {"--gres-flags=enforce-binding"}), Words{"--gres=gpu:8"});
  EXPECT_EQ(options("--gres=", {"--gres", "nvme:1"}), Words{"--gres=gpu:8,nvme:1"});
  for (const char* own : {"--gres=gpu:h100:4", "--gres=nvme:1,gpu:2", "--gres=none"})
    EXPECT_EQ(options("--gres", {own}), Words{own});
  for (const char* own : {"--gpus=4", "-G4", "--gpus-per-node=4", "--tres-per-task=gres/gpu=4"})
    EXPECT_EQ(options("--gres", {own}), Words{}) << own;
}

TEST(SlurmRequest, AllMemoryIsAskedForUnlessTheUserSaysHowMuch) {
  EXPECT_EQ(options("--mem=", {"--mem-bind=local"}), Words{"--mem=0"});
  for (const char* own : {"--mem=8G", "--mem-per-cpu=1G", "--mem-per-gpu=1G"})
    EXPECT_EQ(options("--mem", {own}), Words{own});
}

TEST(SlurmRequest, AReservationIsFoundHoweverItIsSpelt) {
  EXPECT_EQ(reservation_in({"--reservation=a"}), "a");
  EXPECT_EQ(reservation_in({"--reservation=a", "--reserv", "b"}), "b");
  EXPECT_EQ(reservation_in({"--resv-ports=2", "--requeue"}), std::nullopt);
}

}  // namespace
}  // namespace ikbench::slurm
