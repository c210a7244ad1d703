#pragma once

#include <cstddef>
#include <string>

#include "harness/workloads/command/launcher.h"

namespace ikbench::command {

/// One successful run of a program.
struct Execution {
  LaunchReport report;
  /// The end of its standard output.
  std::string output;
  /// There was more output than was kept.
  bool output_cut = false;
};

/// Runs the program to its end, and keeps the last `output_limit` bytes that it prints. Throws
/// std::runtime_error, quoting the end of its standard error, unless it exits with status 0.
Execution execute(Launcher& launcher, const Program& program, std::size_t output_limit);

/// The last few lines of `text`, made safe to show on one line.
std::string quote_end(std::string_view text);

}  // namespace ikbench::command
