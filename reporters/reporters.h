#pragma once

#include <span>
#include <string>
#include <string_view>

#include "harness/types/judged_run.h"
#include "reporters/layout.h"

namespace ikbench::reporters {

struct Presentation {
  Style style;
  /// Where the records are, as the user named it.
  std::string runs_folder;
};

/// A judged run → text. A reporter decides nothing.
struct Reporter {
  std::string_view name;
  std::string (*render)(const JudgedRun& run, const Presentation& presentation);
  /// Its reader may look at any moment, so a file must never be empty or half written.
  bool watched = false;
  /// Otherwise it is given a fleet as one run.
  bool knows_nodes = false;
};

std::span<const Reporter> all_reporters();

std::string render(const Reporter& reporter, const JudgedRun& run,
                   const Presentation& presentation);

std::string console_report(const JudgedRun& run, const Presentation& presentation);
std::string json_report(const JudgedRun& run, const Presentation& presentation);
std::string html_report(const JudgedRun& run, const Presentation& presentation);
std::string nodes_report(const JudgedRun& run, const Presentation& presentation);
std::string junit_report(const JudgedRun& run, const Presentation& presentation);
std::string markdown_report(const JudgedRun& run, const Presentation& presentation);
std::string csv_report(const JudgedRun& run, const Presentation& presentation);
std::string gbench_report(const JudgedRun& run, const Presentation& presentation);
std::string bencher_report(const JudgedRun& run, const Presentation& presentation);
std::string prometheus_report(const JudgedRun& run, const Presentation& presentation);

/// What takes the place of an `earlier` Prometheus report when a command ends without one of its
/// own: the exit code alone, in the same series. Empty if `earlier` has no exit code.
std::string prometheus_exit_code(const std::string& earlier, int exit_code);

}  // namespace ikbench::reporters
