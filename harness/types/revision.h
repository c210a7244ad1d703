#pragma once

#include <string>

namespace ikbench {

/// The state of the git work tree that a run measured.
struct Revision {
  std::string commit;
  /// A tracked file differed from the commit.
  bool is_dirty = false;
  /// With --against, the commit of the variant `base`.
  std::string against;

  bool operator==(const Revision&) const = default;
  /// "3fa9c1d07b2e", or "3fa9c1d07b2e (dirty)".
  std::string brief() const { return commit.substr(0, kShown) + (is_dirty ? " (dirty)" : ""); }
  /// The same, and then " against 91c2…".
  std::string describe() const {
    return brief() + (against.empty() ? "" : " against " + against.substr(0, kShown));
  }

  static constexpr std::size_t kShown = 12;
};

void fields(auto& field, Revision& revision) {
  field("commit", revision.commit);
  field("dirty", revision.is_dirty);
  field.sparse("against", revision.against);
}

}  // namespace ikbench
