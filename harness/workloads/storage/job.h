#pragma once

// One case's threads, from their common start until their work is verified.

#include <string>
#include <vector>

#include "harness/workloads/storage/stream.h"

namespace ikbench::storage {

struct JobReport {
  Totals totals;
  /// The CPU seconds that the whole process used in each window.
  Meter::Windows cpu{};
  std::string engine;
  std::vector<std::string> refusals;
  unsigned depth = 0;
  bool registered_buffers = false;
  /// The share of the threads' time that went in calls that should only have queued requests.
  double share_submitting = 0;
  /// How long the flush after the last write took.
  Seconds flush_time{0};
};

/// Throws the first fault that any thread meets.
JobReport run_job(const Settings& settings, const ScratchFile& file);

}  // namespace ikbench::storage
