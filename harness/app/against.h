#pragma once

#include <filesystem>
#include <optional>

#include "harness/app/observer.h"
#include "harness/os/descriptor.h"
#include "harness/suite/suite.h"

namespace ikbench::app {

/// Another commit of a work tree, checked out and built in the user's cache.
class CommitTree final : public suite::BaseTree {
 public:
  /// Writes nothing yet. Throws Mistake.
  CommitTree(std::filesystem::path work_tree, const std::string& revision, Observer& observer);

  const std::string& commit() const { return commit_; }

  /// Throws std::runtime_error, which quotes the compiler.
  void build(const std::vector<Json>& commands) override;
  Json relocate(const ParameterSpec& spec, Json value) const override;

 private:
  void run_builds(const std::vector<Json>& commands, const std::string& what,
                  const std::filesystem::path& log) const;
  /// With each path into the work tree moved, if this tree has it or `always` is set.
  std::string moved(const std::string& text, bool always) const;
  Json moved_environment(Json variables) const;
  void refuse_shared_output(const std::filesystem::path& path) const;

  std::filesystem::path work_tree_;
  std::string commit_;
  Observer& observer_;
  /// It holds `tree_`, the build's logs and the lock.
  std::filesystem::path home_;
  std::filesystem::path tree_;
  /// Shared while we measure, so that no other run rebuilds or removes the tree.
  Descriptor lock_;
  /// Nothing if this tree was reused.
  std::optional<std::filesystem::file_time_type> build_start_;
};

}  // namespace ikbench::app
