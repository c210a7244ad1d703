#pragma once

#include <cstddef>
#include <string>

#include "harness/os/process/launcher.h"

namespace ikbench::process {

/// One run of a program.
struct Execution {
  LaunchReport report;
  /// The end of its standard output.
  std::string output;
  /// There was more output than was kept.
  bool output_cut = false;
  /// The end of its standard error.
  std::string errors;
};

/// Runs the program to its end, however that comes, and keeps the last `output_limit` bytes that it
/// prints, or enough to quote, and likewise of its stderr. Throws std::runtime_error if it cannot
/// start.
Execution attempt(Launcher& launcher, const Program& program, std::size_t output_limit,
                  std::size_t error_limit = 0);

/// "'gzip' exited with status 1", with its last words.
std::string describe_end(const Program& program, const Execution& execution);

/// As attempt, but also throws that, unless it exits with status 0.
Execution execute(Launcher& launcher, const Program& program, std::size_t output_limit);

/// "; its stderr ends: …", or the same of its stdout, or " and printed nothing".
std::string last_words(const Execution& execution);

/// The last few lines of `text`, made safe to show on one line.
std::string quote_end(std::string_view text);

}  // namespace ikbench::process
