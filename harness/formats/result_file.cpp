#include "harness/formats/result_file.h"

#include <fmt/format.h>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/gbench_json.h"

namespace ikbench::formats {
namespace {

/// The file does not name the CPU, so its caches must do.
std::string describe_cpu(const GbenchContext& context) {
  std::vector<std::string> caches;
  for (const GbenchCache& cache : context.caches) {
    if (cache.type != "Instruction")
      caches.push_back(
          fmt::format("L{} {}", cache.level, format_bytes(static_cast<double>(cache.bytes))));
  }
  return caches.empty() ? "an unknown CPU" : "a CPU with " + join(caches, ", ");
}

ResultFile from_gbench(const GbenchFile& file) {
  const auto timed = [](const GbenchBenchmark& each) {
    return TimedCase{each.name,
                     each.error     ? Status::Error
                     : each.skipped ? Status::Skipped
                                    : Status::Ok,
                     each.error.value_or(each.skipped.value_or("")),
                     list_of(each.repetitions, &GbenchRepetition::real_time),
                     list_of(each.repetitions, &GbenchRepetition::cpu_time)};
  };
  return {"gbench", describe_cpu(file.context), file.context.cpu_count,
          list_of(file.benchmarks, timed)};
}

/// The samples under `key` or, in a file that leaves those out, their median.
TimedCase timed_case(std::string name, const Json& figures, const char* key) {
  TimedCase timed{.name = std::move(name)};
  for (const Json& time : items_of(lookup(figures, key)))
    timed.times.push_back(optional_number(time).value_or(-1));
  if (timed.times.empty()) timed.times = {as_number(figures, "median")};
  // hyperfine takes the shell's start away, which can leave nothing.
  if (std::ranges::min(timed.times) < 0 || std::ranges::max(timed.times) == 0)
    return {timed.name, Status::Error, "its times are negative, missing or all zero"};
  return timed;
}

ResultFile from_hyperfine(const Json& json) {
  ResultFile file{"hyperfine"};
  for (const Json& result : as_list(json, "results")) {
    TimedCase& timed =
        file.cases.emplace_back(timed_case(as_text(result, "command"), result, "times"));
    if (std::ranges::any_of(items_of(lookup(result, "exit_codes")),
                            [](const Json& code) { return code != 0; })) {
      timed = {timed.name, Status::Error,
               "the command failed, and hyperfine was told to ignore that"};
    } else if (const auto user = optional_number(result, "user");
               user && timed.status == Status::Ok) {
      timed.cpu_times = {*user + optional_number(result, "system").value_or(0)};
    }
  }
  return file;
}

ResultFile from_pytest(const Json& json) {
  const Json& cpu = lookup(json, "machine_info", "cpu");
  ResultFile file{"pytest"};
  file.cpu =
      optional_text(cpu, "brand_raw").value_or(optional_text(cpu, "brand").value_or(file.cpu));
  if (lookup(cpu, "count").is_number_integer()) file.cpu_count = as_integer(cpu, "count");
  for (const Json& benchmark : as_list(json, "benchmarks"))
    file.cases.push_back(
        timed_case(as_text(benchmark, "fullname"), lookup(benchmark, "stats"), "data"));
  return file;
}

}  // namespace

ResultFile parse_result_file(std::string_view text) {
  const Json json = parse_results_json(text);
  const bool is_pytests = !lookup(json, "machine_info").is_null();
  if (!is_pytests && !lookup(json, "results").is_array())
    return from_gbench(read_gbench_json(json));
  ResultFile file = is_pytests ? from_pytest(json) : from_hyperfine(json);
  std::map<std::string, std::size_t> seen;
  for (TimedCase& timed : file.cases) timed.name = gbench_namesake(timed.name, seen[timed.name]++);
  return file;
}

}  // namespace ikbench::formats
