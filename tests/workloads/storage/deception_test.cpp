// Each test spoils a real scratch file, between its making and a case, and expects no figure.

#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "harness/os/descriptor.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/storage/stream.h"

namespace ikbench::storage {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr off_t kSize = 1 << 20;

class Deception : public ::testing::TestWithParam<const char*> {
 protected:
  Deception() { context_.fixture = fixture_->view(); }

  int fd() const { return context_.fixture.descriptors.front(); }

  void expect_error(const char* words) {
    try {
      workload_->measure(context_);
      FAIL() << "it was measured";
    } catch (const Skip& skip) {
      GTEST_SKIP() << skip.what();
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), HasSubstr(words));
    }
  }

  std::unique_ptr<Workload> workload_ = make_storage_workload();
  CaseContext context_{.parameters = Json{{"path", "/var/tmp"},
                                          {"file_size", kSize},
                                          {"pattern", "randread"},
                                          {"block_size", 65536},
                                          {"queue_depth", 4},
                                          {"threads", 2},
                                          {"engine", GetParam()},
                                          {"duration", 0.2}}};
  std::unique_ptr<Fixture> fixture_ = workload_->make_fixture(context_);
};

TEST_P(Deception, AFileThatWasAllocatedButNeverWritten) {
  ASSERT_EQ(::ftruncate(fd(), 0), 0);
  ASSERT_EQ(::fallocate(fd(), 0, 0, kSize), 0);
  expect_error("verification failed");
}

TEST_P(Deception, ReadsThatThePageCacheServes) {
  ASSERT_EQ(::fcntl(fd(), F_SETFL, 0), 0);
  std::vector<char> all(kSize);
  ASSERT_EQ(::pread(fd(), all.data(), all.size(), 0), kSize);
  expect_error("that reached a device");
}

TEST_P(Deception, BlocksThatComeFromTheWrongPlace) {
  const platform::Mapping half(kSize / 2, {});
  ASSERT_EQ(::pread(fd(), half.data(), half.size(), 0), kSize / 2);
  ASSERT_EQ(::pwrite(fd(), half.data(), half.size(), kSize / 2), kSize / 2);
  expect_error("verification failed");
}

TEST_P(Deception, AShortRead) {
  ASSERT_EQ(::ftruncate(fd(), 4096), 0);
  expect_error("short read");
}

TEST_P(Deception, ADiskWithLargerSectors) {
  context_.fixture.facts["alignment"] = 131072;
  expect_error("64KiB is misaligned: direct I/O needs a multiple of 128KiB");
}

INSTANTIATE_TEST_SUITE_P(Storage, Deception, ::testing::Values("io_uring", "libaio", "psync"),
                         [](const auto& each) { return each.param; });

TEST(LostWrites, AreFoundByReadingBack) {
  const std::unique_ptr<Fixture> fixture = make_scratch_file("/var/tmp", kSize, 1);
  const Descriptor sink(::open("/dev/null", O_WRONLY));
  const Settings settings{
      .read_share = 0, .block_size = 4096, .file_size = kSize, .duration = Seconds(0.2)};
  Stream stream(settings, ScratchFile(fixture->view()), 0, 1);
  stream.run(*make_psync(sink.get(), 1), Clock::now(), false);
  EXPECT_THAT([&] { stream.verify(); },
              ThrowsMessage<std::runtime_error>(HasSubstr("a write was lost")));
}

}  // namespace
}  // namespace ikbench::storage
