#pragma once

#include <ikbench/interface.h>

#include <string>
#include <vector>

#include "harness/formats/gbench_json.h"
#include "harness/os/descriptor.h"
#include "harness/os/process/execution.h"

namespace ikbench::gbench {

/// A Google Benchmark binary, driven through the library's own options. Each call starts it anew,
/// and throws std::runtime_error if it fails or does not act as such a binary does.
class Binary {
 public:
  /// Takes the parameters `run` and `env`.
  Binary(process::Launcher& launcher, const Parameters& parameters);

  const process::Program& program() const { return program_; }

  /// The names that `filter` selects: at least one.
  std::vector<std::string> list(const std::string& filter);
  formats::GbenchBenchmark run(const std::string& name, Seconds min_time);
  /// The libraries that it loads on its way to that benchmark, which is not run.
  std::vector<std::string> trace_loads(const std::string& name);

 private:
  /// The program with these options, set to write to a results file that is not yet written.
  process::Program prepare(const std::string& filter, const std::vector<std::string>& options);
  /// What the program wrote to that file.
  std::string results(const process::Execution& execution) const;
  [[noreturn]] void refuse(const std::string& fault) const;

  process::Launcher& launcher_;
  process::Program program_;
  /// Results have a file of their own, since the program may print anything. It has no name on any
  /// disk, so that nothing is left behind when a run is killed.
  Descriptor file_;
  std::string file_path_;
};

/// The library's options and variables in `run` and `env` that a Binary would override.
std::vector<Problem> overridden_options(const Parameters& parameters);

}  // namespace ikbench::gbench
