#pragma once

// When a record was made: by its writer's clock, which may be wrong, and by its file.

#include <ikbench/json.h>

#include <chrono>
#include <filesystem>
#include <string>

#include "harness/evidence/record.h"

namespace ikbench::evidence {

/// Clocks that differ by less than this count as agreeing.
inline constexpr std::chrono::minutes kClockSlack{1};

/// How the note among a resumed run's limitations starts.
inline constexpr const char* kResumedNote = "this run was resumed";

/// Reads what format_time wrote. Throws std::runtime_error.
Timestamp parse_time(const std::string& text);

/// "2026-03-01 08:00:00", from a record's time.
std::string brief_time(const std::string& time);

/// For how long the run of this manifest lay stopped before it was resumed. Throws
/// std::runtime_error.
std::chrono::milliseconds pause_of(const Json& manifest);

struct FileTimes {
  /// A copy may keep this, or any program set it.
  Timestamp written;
  /// Of its inode. This cannot be set back, so the file was made no later.
  Timestamp changed;
};

/// The file's, or if it is gone its folder's. On a network file system the server's clock sets
/// them.
FileTimes times_of(const std::filesystem::path& file);

}  // namespace ikbench::evidence
