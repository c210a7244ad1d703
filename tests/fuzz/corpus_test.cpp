#include <gtest/gtest.h>

#include <filesystem>

#include "harness/os/descriptor.h"
#include "tests/fuzz/targets.h"

namespace ikbench::fuzz {
namespace {

TEST(Corpus, NoSeedAndNoEarlierFindingBreaksItsParsers) {
  for (const auto& [name, target] : targets()) {
    for (const auto& entry :
         std::filesystem::directory_iterator(std::filesystem::path(CORPUS) / name)) {
      EXPECT_NO_THROW(target(read_file(entry.path(), 1 << 20))) << entry.path();
    }
  }
}

}  // namespace
}  // namespace ikbench::fuzz
