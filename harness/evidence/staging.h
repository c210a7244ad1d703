#pragma once

// Where a record is assembled, so that it appears in the store whole or not at all.

#include <filesystem>
#include <string>
#include <string_view>

#include <cstdio>
#include "harness/os/descriptor.h"

namespace ikbench::evidence {

/// `<runs>/.staging`, which other runs, other machines and other tools may be using too.
/// Everything here throws std::runtime_error.
class StagingArea {
 public:
  /// Makes the folder and those above it.
  explicit StagingArea(const std::filesystem::path& runs);

  /// Removes what killed runs left, as far as it can. Never touches a record that is being written.
  void sweep() const;

  /// Takes a record's folder out of the store in one step, then removes it. It needs no free space.
  void discard(const std::filesystem::path& record) const;

 private:
  friend class StagedFolder;

  std::filesystem::path folder_;
  /// Starts the names of the folders whose writers can see our lock, and we theirs.
  std::string local_prefix_;
};

/// A new folder in the staging area. It is removed again unless it is published.
class StagedFolder {
 public:
  explicit StagedFolder(const StagingArea& area);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  /// Returns once the content, and all of the file `rest` after it, is on the disk.
  void add(std::string_view name, std::string_view content, std::FILE* rest = nullptr);

  /// Moves the folder to `destination`, durably. False if a folder with files is already there.
  bool publish(const std::filesystem::path& destination);

 private:
  Descriptor lock_;
  std::filesystem::path path_;
};

}  // namespace ikbench::evidence
