#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/os/descriptor.h"

namespace ikbench::evidence {

/// Gives a test a scratch folder, and an environment that holds only a made-up HOME.
class Sandbox : public testing::Test {
 protected:
  Sandbox() {
    std::string pattern = std::filesystem::temp_directory_path() / "ikbench-test-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw_errno("cannot make " + pattern);
    scratch = pattern;
    for (char** entry = environ; *entry != nullptr; ++entry) saved_.emplace_back(*entry);
    ::clearenv();
    set("HOME", "/home/ada");
  }

  ~Sandbox() override {
    ::clearenv();
    for (const std::string& entry : saved_) {
      const std::size_t equals = entry.find('=');
      set(entry.substr(0, equals), entry.substr(equals + 1));
    }
    std::filesystem::remove_all(scratch);
  }

  static void set(const std::string& name, const std::string& value) {
    ::setenv(name.c_str(), value.c_str(), 1);
  }

  std::filesystem::path scratch;

 private:
  std::vector<std::string> saved_;
};

}  // namespace ikbench::evidence
