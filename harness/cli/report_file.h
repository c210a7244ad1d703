#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "harness/core/descriptor.h"

namespace ikbench::cli {

/// The file that one report goes to. Everything here throws std::system_error.
class ReportFile {
 public:
  /// Makes sure that `path` can be written, and empties it. A `watched` file instead keeps what it
  /// holds until its successor, written under another name, is renamed into its place.
  ReportFile(std::string path, bool watched);

  /// Negative for a watched file, which is not held open.
  int descriptor() const { return file_.get(); }

  void write(std::string_view text) const;

  /// Replaces what `write` wrote, unless that went to a pipe or a device.
  void rewrite(std::string_view text) const;

 private:
  void replace(std::string_view text) const;

  std::string path_;
  /// One or the other.
  Descriptor file_;
  std::filesystem::path replaced_;
};

}  // namespace ikbench::cli
