#pragma once

// `<runs>/.unfinished/<the plan's id>` marks a run from its start until its last record is written.
// The run holds a lock on it, which tells a live run from one that was stopped. It is not evidence.

#include <ikbench/json.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/os/descriptor.h"

namespace ikbench::evidence {

class Claim {
 public:
  /// `notes` are what resuming must know and records do not hold. Throws std::system_error.
  static Claim make(const std::filesystem::path& store, const std::string& plan, const Json& notes);
  /// Nothing if the run is alive, or has finished.
  static std::optional<Claim> take(const std::filesystem::path& store, const std::string& plan);

  /// The run has finished, or never will.
  void withdraw();

 private:
  Claim(std::filesystem::path file, Descriptor lock)
      : file_(std::move(file)), lock_(std::move(lock)) {}

  std::filesystem::path file_;
  Descriptor lock_;
};

struct UnfinishedRun {
  std::string plan;
  /// Null if they cannot be read.
  Json notes;
};

/// Live or not, the latest to start first.
std::vector<UnfinishedRun> unfinished_runs(const std::filesystem::path& store);

}  // namespace ikbench::evidence
