// Errors that take too long to bring about, or need a broken disk or memory.

#include "harness/analysis/blame.h"

#include <gtest/gtest.h>
#include "harness/records/machine_fault.h"

namespace ikbench::analysis {
namespace {

bool blames(const char* workload, const char* reason, std::optional<Seconds> timeout = {}) {
  return records::is_machine_fault(
      {.workload = workload, .status = Status::Error, .reason = reason},
      {.sampling = {.timeout = timeout}});
}

TEST(Blame, ALongSilenceOfADriverIsAHang) {
  const char* reason = "timed out after 2min and was killed: raise `timeout` if it is only slow";
  EXPECT_TRUE(blames("device_copy", reason, Seconds(120)));
  EXPECT_TRUE(blames("environment", reason));
  EXPECT_FALSE(blames("storage", reason, Seconds(120)));
}

TEST(Blame, WrongDataAndIoErrorsAreTheMachines) {
  EXPECT_TRUE(blames("memory", "verification failed with the kernel 'avx2': byte 8 is wrong"));
  EXPECT_TRUE(blames("storage", "a read of 4 KiB at offset 0 failed: Input/output error"));
  EXPECT_FALSE(blames("storage", "not enough free space in /var/tmp"));
  EXPECT_FALSE(blames("serve", "verification failed: the certificate has expired"));
}

TEST(Blame, AJobWithTooLittleMemoryIsNot) {
  EXPECT_FALSE(blames("device_copy", "the worker got SIGKILL, perhaps for want of memory"));
}

}  // namespace
}  // namespace ikbench::analysis
