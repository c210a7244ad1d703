#pragma once

// Removing old runs from a store. It goes by the files, and never by the index.

#include <cstddef>
#include <filesystem>
#include <string>
#include <vector>

#include "harness/evidence/entry.h"

namespace ikbench::evidence {

class Pruning {
 public:
  /// Finds ikbench's records that ended `before` a time, as records spell one, with the rest of
  /// their runs. Leaves out whatever a named baseline, a live run or any record that stays cites.
  /// Throws Mistake if it cannot tell what a name stands for.
  Pruning(std::filesystem::path store, const std::string& before);

  /// Manifests first, so that no run is ever left without its parts.
  const std::vector<Entry>& doomed() const { return doomed_; }
  std::uintmax_t bytes() const { return bytes_; }
  /// The old records that stay because they are cited.
  std::size_t cited() const { return cited_; }
  /// The old ones that stay because they have a fault, or are another tool's.
  std::size_t untouchable() const { return untouchable_; }

  /// Each record goes whole. Throws std::runtime_error.
  void remove();

 private:
  std::filesystem::path store_;
  std::vector<Entry> doomed_;
  std::uintmax_t bytes_ = 0;
  std::size_t cited_ = 0;
  std::size_t untouchable_ = 0;
};

}  // namespace ikbench::evidence
