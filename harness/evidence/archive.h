#pragma once

// Reading records back. Each is checked against its id, so that nothing edited is built upon.
// Everything here throws Mistake.

#include <filesystem>
#include <string>
#include <vector>

#include "harness/core/value.h"

namespace ikbench::evidence {

Value read_record(const std::filesystem::path& file);

/// A store, or a folder that --export wrote.
class Archive {
 public:
  explicit Archive(std::filesystem::path folder);
  /// The one that holds the record's file.
  static Archive around(const std::filesystem::path& file);

  Value read(const std::string& id) const;
  std::vector<std::string> ids() const;
  /// The final manifests of its runs, newest first.
  std::vector<Value> manifests() const;

  /// Copies records as they are, without artifacts, to `<folder>/evidence/<id>.json`.
  /// Throws std::runtime_error if it cannot write.
  void export_to(const std::filesystem::path& folder, const std::vector<std::string>& ids) const;

  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::filesystem::path file_of(const std::string& id) const;

  std::filesystem::path folder_;
  bool is_export_ = false;
};

/// "ev_" and 64 hex digits.
bool is_id(std::string_view text);

}  // namespace ikbench::evidence
