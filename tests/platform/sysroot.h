#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

namespace ikbench::platform {

/// A test of a made-up machine, whose files are in a scratch folder that IKBENCH_SYSROOT names.
class SysrootTest : public ::testing::Test {
 protected:
  SysrootTest() {
    std::filesystem::create_directories(root_);
    ::setenv("IKBENCH_SYSROOT", root_.c_str(), 1);
  }

  ~SysrootTest() override {
    ::unsetenv("IKBENCH_SYSROOT");
    std::filesystem::remove_all(root_);
  }

  /// Where the machine's `path` is, with its parent folders made.
  std::filesystem::path place_of(const std::filesystem::path& path) const {
    std::filesystem::path place = root_ / path.relative_path();
    std::filesystem::create_directories(place.parent_path());
    return place;
  }

  void write(const std::filesystem::path& path, const std::string& content) const {
    std::ofstream(place_of(path)) << content << '\n';
  }

 private:
  std::filesystem::path root_ =
      std::filesystem::temp_directory_path() / ("ikbench-sysroot-" + std::to_string(::getpid()));
};

}  // namespace ikbench::platform
