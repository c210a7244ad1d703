#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "harness/os/descriptor.h"

namespace ikbench::cli {

/// A device or a pipe is not, nor is the file behind one of our own descriptors.
bool is_replaceable(const std::string& path);
/// They need not be there yet.
bool is_same_file(const std::string& a, const std::string& b);
/// No report goes to such a file, since a suite may include it.
bool has_suites_name(const std::string& path);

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
