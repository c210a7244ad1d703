#include "harness/cli/outputs.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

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

bool same_file(const std::string& a, const std::string& b) {
  std::error_code absent;
  return std::filesystem::is_regular_file(a, absent) && std::filesystem::equivalent(a, b, absent);
}

}  // namespace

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
            taken, [&](const std::string& other) { return same_file(output.path, other); })) {
      throw Mistake(fmt::format("a report would overwrite {}, which this run uses", output.path),
                    "give it another path");
    }
    // It may be one that a suite includes.
    if (const auto ending = std::filesystem::path(output.path).extension();
        ending == ".yaml" || ending == ".yml") {
      throw Mistake(
          fmt::format("a report would overwrite {}, which has a suite's name", output.path),
          "give it another ending");
    }
    output.file =
        Descriptor(::open(output.path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
    if (!output.file) {
      throw Mistake(
          fmt::format("cannot write a report to '{}': {}", output.path, std::strerror(errno)),
          "name a file in a folder that exists, or - for stdout");
    }
    taken.push_back(output.path);
  }
}

bool Outputs::write(const JudgedRun& run, const std::string& runs_folder) const {
  const auto presentation = [&](int fd) {
    return reporters::Presentation{{wants_colour(fd)}, runs_folder};
  };
  const auto on_stdout = std::ranges::find(outputs_, kStandardOutput, &Output::path);
  std::string failures;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const std::system_error& error) {
      failures += render({.message = error.what()});
    }
  };
  for (const Output& output : outputs_) {
    if (!output.file) continue;
    const int fd = output.file.get();
    attempt([&] { write_all(fd, output.reporter->render(run, presentation(fd)), output.path); });
  }
  const auto render_stdout =
      on_stdout == outputs_.end() ? reporters::console_report : on_stdout->reporter->render;
  if (render_stdout != reporters::console_report) {
    print_error(reporters::console_report(run, presentation(STDERR_FILENO)));
  }
  attempt([&] { print_output(render_stdout(run, presentation(STDOUT_FILENO))); });
  print_error(failures);
  return failures.empty();
}

}  // namespace ikbench::cli
