#include "harness/workloads/gbench/binary.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <utility>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/workloads/gbench/names.h"
#include "harness/workloads/gbench/parameters.h"
#include "harness/workloads/support/load_trace.h"

namespace ikbench::gbench {
namespace {

constexpr std::size_t kLongestListing = 16 << 20;
/// The library empties the results file as it opens it, even if it goes on to run nothing.
constexpr std::string_view kUnopened = "unopened";

}  // namespace

Binary::Binary(process::Launcher& launcher, const Parameters& parameters)
    : launcher_(launcher),
      program_(process::find_program(parameters[param::run], parameters[param::env])),
      file_(::memfd_create("gbench-results", MFD_CLOEXEC)) {
  if (!file_) throw_errno("cannot make a file for the results");
  file_path_ = fmt::format("/proc/{}/fd/{}", std::filesystem::read_symlink("/proc/self").string(),
                           file_.get());
  // Each of the library's options has such a variable. A suite must say so if it wants one.
  std::erase_if(program_.environment, [&](const std::string& entry) {
    return entry.starts_with("BENCHMARK_") &&
           find_member(parameters[param::env], entry.substr(0, entry.find('='))) == nullptr;
  });
}

std::vector<std::string> Binary::list(const std::string& filter) {
  const std::vector<std::string> options{"--benchmark_list_tests=true"};
  const process::Execution listing =
      process::execute(launcher_, prepare(filter, options), kLongestListing);
  results(listing);
  if (listing.output_cut) {
    refuse(fmt::format("listed more than {}, the limit", format_bytes(kLongestListing)));
  }
  // Some programs fail when nothing matches.
  const process::Execution chatter =
      process::attempt(launcher_, prepare("^$", options), kLongestListing);
  std::vector<std::string> names = listed_names(listing.output, chatter.output);
  if (names.empty()) {
    refuse(fmt::format("has no benchmark that matches the filter '{}'{}", printable(filter),
                       process::last_words(listing)));
  }
  return names;
}

formats::GbenchBenchmark Binary::run(const std::string& name, Seconds min_time) {
  // Up to 1.7 the time must have no unit. Later versions warn, and take it as seconds.
  const process::Execution execution = process::execute(
      launcher_,
      prepare(filter_for(name), {fmt::format("--benchmark_min_time={:.9f}", min_time.count()),
                                 "--benchmark_repetitions=1"}),
      0);
  const std::string json = results(execution);
  formats::GbenchFile file;
  try {
    if (!json.empty()) file = formats::parse_gbench_json(json);
  } catch (const std::runtime_error& error) {
    refuse(fmt::format("wrote results that cannot be read: {}", error.what()));
  }
  if (const formats::GbenchBenchmark* found = file.find(name)) return *found;
  refuse(fmt::format("ran no benchmark called '{}'{}", printable(name),
                     process::last_words(execution)));
}

std::vector<std::string> Binary::trace_loads(const std::string& name) {
  return process::trace_loads(launcher_,
                              prepare(filter_for(name), {"--benchmark_list_tests=true"}));
}

process::Program Binary::prepare(const std::string& filter,
                                 const std::vector<std::string>& options) {
  if (::ftruncate(file_.get(), 0) != 0 || ::lseek(file_.get(), 0, SEEK_SET) != 0) {
    throw_errno("cannot empty the file for the results");
  }
  write_all(file_.get(), kUnopened, "the file for the results");
  process::Program program = program_;
  program.arguments.insert(program.arguments.end(),
                           {"--benchmark_filter=" + filter, "--benchmark_format=console",
                            "--benchmark_out=" + file_path_, "--benchmark_out_format=json"});
  program.arguments.insert(program.arguments.end(), options.begin(), options.end());
  return program;
}

std::string Binary::results(const process::Execution& execution) const {
  std::string written = read_file(file_path_, formats::kLargestGbenchJson);
  if (written == kUnopened) {
    refuse(
        "is no Google Benchmark binary, or does not pass its arguments on to the library: it "
        "ignored --benchmark_out" +
        process::last_words(execution));
  }
  return written;
}

void Binary::refuse(const std::string& fault) const {
  throw std::runtime_error(fmt::format("'{}' {}", printable(program_.name), fault));
}

std::vector<Problem> overridden_options(const Parameters& parameters) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kFixes{{
      {"benchmark_filter", "use the parameter `filter`"},
      {"benchmark_min_time", "use the parameter `min_time`"},
      {"benchmark_repetitions", "use the benchmark's `samples` or `budget`"},
      {"benchmark_list_tests", "use `ikbench list`"},
      {"benchmark_dry_run", "remove it"},
      {"benchmark_format", "use --report"},
      {"benchmark_out", "use --report"},
      {"benchmark_out_format", "use --report"},
  }};
  std::vector<Problem> problems;
  const auto check = [&](const std::string& written, std::string_view option,
                         const std::vector<std::string>& path) {
    for (const auto& [ours, fix] : kFixes) {
      if (option != ours) continue;
      problems.push_back({path, fmt::format("{} is for ikbench to decide", written), fix});
    }
  };
  for (const std::string& argument : as_texts(parameters[param::run], "arguments")) {
    const std::string option = argument.substr(0, argument.find('='));
    if (option.starts_with("--")) check(option, option.substr(2), {"run"});
  }
  if (const Json& env = parameters[param::env]; env.is_object()) {
    for (const auto& [name, value] : as_map(env)) check(name, to_lower(name), {"env", name});
  }
  return problems;
}

}  // namespace ikbench::gbench
