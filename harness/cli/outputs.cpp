#include "harness/cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/analysis/outcome.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/cli/console_observer.h"
#include "harness/cli/github.h"
#include "harness/cli/report_file.h"
#include "harness/cli/terminal.h"
#include "harness/types/exit_codes.h"
#include "reporters/reporters.h"

namespace ikbench::cli {
namespace {

constexpr const char* kStandardOutput = "-";

const reporters::Reporter& reporter_named(const std::string& name) {
  std::vector<std::string> names;
  for (const reporters::Reporter& reporter : reporters::all_reporters()) {
    if (reporter.name == to_lower(name)) return reporter;
    names.emplace_back(reporter.name);
  }
  throw Mistake(fmt::format("there is no report format '{}'", name),
                suggest(name, names) + " (as in --report json=report.json)");
}

/// Where a run's reports go.
class Outputs {
 public:
  /// Reads each FORMAT=PATH. Throws Mistake.
  explicit Outputs(const std::vector<std::string>& requests) {
    for (const std::string& request : requests) {
      const std::size_t equals = request.find('=');
      std::string path = equals == std::string::npos ? kStandardOutput : request.substr(equals + 1);
      if (path == "/dev/stdout") path = kStandardOutput;
      if (std::ranges::find(outputs_, path, &Output::path) != outputs_.end()) {
        throw Mistake(fmt::format("two reports go to '{}'", path), "give each a path of its own");
      }
      outputs_.push_back({&reporter_named(request.substr(0, equals)), path});
    }
  }

  /// Makes the files now, so that a bad path costs no measuring. A watched file is only tried.
  /// Throws Mistake.
  void open(const app::Selection& inputs) {
    std::vector<std::string> taken = inputs.suites;
    taken.insert(taken.end(), inputs.configs.begin(), inputs.configs.end());
    for (Output& output : outputs_) {
      if (output.path == kStandardOutput) continue;
      if (std::ranges::any_of(
              taken, [&](const std::string& other) { return is_same_file(output.path, other); })) {
        throw Mistake(fmt::format("a report would overwrite {}, which this run uses", output.path),
                      "give it another path");
      }
      if (has_suites_name(output.path)) {
        throw Mistake(
            fmt::format("a report would overwrite {}, which has a suite's name", output.path),
            "give it another ending");
      }
      try {
        output.file.emplace(output.path, output.reporter->watched);
      } catch (const std::system_error& error) {
        throw Mistake(
            fmt::format("cannot write a report to '{}': {}", output.path, error.code().message()),
            "name a file in a folder that exists, or - for stdout");
      }
      taken.push_back(output.path);
    }
  }

  /// Writes the reports and the summary, and tells GitHub Actions if that is where we run. False if
  /// a report could not be written; the others then say so, with the exit code that follows.
  bool write(const JudgedRun& run, const std::string& runs_folder) const {
    const auto presentation = [&](int fd) {
      return reporters::Presentation{{wants_colour(fd)}, runs_folder};
    };
    std::vector<std::string> faults;
    std::optional<JudgedRun> spoilt;
    const auto current = [&]() -> const JudgedRun& { return spoilt ? *spoilt : run; };
    const auto attempt = [&](const auto& step) {
      try {
        step();
        return true;
      } catch (const std::system_error& error) {
        faults.emplace_back(error.what());
        spoilt = analysis::with_faults(run, faults);
        return false;
      }
    };
    const auto text_of = [&](const Output& output) {
      return reporters::render(*output.reporter, current(),
                               presentation(output.file->descriptor()));
    };

    std::vector<const Output*> written;
    for (const Output& output : outputs_) {
      if (output.file && attempt([&] { output.file->write(text_of(output)); }))
        written.push_back(&output);
    }
    const auto on_stdout = std::ranges::find(outputs_, kStandardOutput, &Output::path);
    const std::string usual = "console";
    const reporters::Reporter& console = reporter_named(usual);
    const reporters::Reporter& shown = on_stdout == outputs_.end() ? console : *on_stdout->reporter;
    if (&shown != &console) print_error(console.render(current(), presentation(STDERR_FILENO)));
    attempt(
        [&] { print_output(reporters::render(shown, current(), presentation(STDOUT_FILENO))); });
    // No file may show a pass beside an exit code that is not 0.
    if (spoilt) {
      for (const Output* output : written)
        attempt([&] { output->file->rewrite(text_of(*output)); });
    }
    for (const std::string& fault : faults) print_error(render({.message = fault}));
    tell_github(current());
    return faults.empty();
  }

 private:
  struct Output {
    const reporters::Reporter* reporter = nullptr;
    std::string path;
    /// Absent for stdout.
    std::optional<ReportFile> file;
  };

  std::vector<Output> outputs_;
};

/// The run's own, unless an output was not `delivered` and nothing graver happened.
int exit_code_for(const JudgedRun& run, bool delivered) {
  if (delivered || run.outcome == Outcome::Fail || run.outcome == Outcome::Interrupted)
    return run.exit_code;
  print_error(render({.message = "an output is missing, so the exit code is 4"}));
  return kFault;
}

}  // namespace

int judge_and_report(const std::vector<std::string>& reports, const app::Selection& inputs,
                     const std::function<app::Judgement(app::Observer&)>& judge) {
  Outputs outputs(reports);
  ConsoleObserver observer([&] { outputs.open(inputs); });
  const auto [run, store, is_exported] = judge(observer);
  if (is_exported) return exit_code_for(run, outputs.write(run, store));
  outputs.write(analysis::with_faults(run, {"the records could not be exported"}), store);
  return exit_code_for(run, false);
}

}  // namespace ikbench::cli
