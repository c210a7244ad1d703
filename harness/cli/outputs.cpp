#include "harness/cli/outputs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "harness/analysis/outcome.h"
#include "harness/cli/github.h"
#include "harness/cli/terminal.h"
#include "harness/core/mistake.h"
#include "harness/core/text.h"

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

}  // namespace

JudgedRun with_faults(JudgedRun run, const std::vector<std::string>& faults) {
  run.faults.insert(run.faults.end(), faults.begin(), faults.end());
  if (run.outcome != Outcome::Interrupted) analysis::conclude(run, std::nullopt, false);
  return run;
}

int exit_code_for(const JudgedRun& run, bool delivered) {
  if (delivered || run.outcome == Outcome::Fail || run.outcome == Outcome::Interrupted)
    return run.exit_code;
  print_error(render({.message = "an output is missing, so the exit code is 4"}));
  return kFault;
}

Outputs::Outputs(const std::vector<std::string>& requests) {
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

void Outputs::open(const Selection& inputs) {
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

bool Outputs::write(const JudgedRun& run, const std::string& runs_folder) const {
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
      spoilt = with_faults(run, faults);
      return false;
    }
  };
  const auto text_of = [&](const Output& output) {
    return reporters::render(*output.reporter, current(), presentation(output.file->descriptor()));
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
  attempt([&] { print_output(reporters::render(shown, current(), presentation(STDOUT_FILENO))); });
  // No file may show a pass beside an exit code that is not 0.
  if (spoilt) {
    for (const Output* output : written) attempt([&] { output->file->rewrite(text_of(*output)); });
  }
  for (const std::string& fault : faults) print_error(render({.message = fault}));
  tell_github(current());
  return faults.empty();
}

}  // namespace ikbench::cli
