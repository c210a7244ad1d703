#include "harness/formats/gbench_json.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <set>
#include <stdexcept>
#include <tuple>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/loose_json.h"

namespace ikbench::formats {
namespace {

/// The library writes about 2,200,000 in 64 MiB.
constexpr std::size_t kMostValues = 5'000'000;

[[noreturn]] void refuse(const std::string& cause) {
  throw std::runtime_error("not Google Benchmark's JSON: " + cause);
}

std::optional<std::int64_t> integer_or_none(const Json& value) {
  if (!value.is_number_integer()) return std::nullopt;
  return as_integer(value);
}

GbenchContext read_context(const Json& written) {
  GbenchContext context{.cpu_count = integer_or_none(lookup(written, "num_cpus"))};
  for (const Json& cache : items_of(lookup(written, "caches"))) {
    const auto level = integer_or_none(lookup(cache, "level"));
    const auto bytes = integer_or_none(lookup(cache, "size"));
    if (lookup(cache, "type").is_string() && level && bytes) {
      context.caches.push_back({as_text(cache, "type"), *level, *bytes});
    }
  }
  return context;
}

std::map<std::string, double> counters_of(const Json& row) {
  constexpr std::array<std::string_view, 8> kNoCounters{"family_index", "per_family_instance_index",
                                                        "repetitions",  "repetition_index",
                                                        "threads",      "iterations",
                                                        "real_time",    "cpu_time"};
  std::map<std::string, double> counters;
  for (const auto& [key, value] : as_map(row)) {
    if (!is_number(value) && !value.is_null()) continue;
    if (std::ranges::find(kNoCounters, key) != kNoCounters.end()) continue;
    const std::size_t marked = key.ends_with(kRepeatedKey) ? kRepeatedKey.size() : 0;
    counters[key.substr(0, key.size() - marked)] =
        optional_number(value).value_or(std::numeric_limits<double>::quiet_NaN());
  }
  return counters;
}

double units_in_a_second(const Json& unit, const std::string& shown_name) {
  if (unit == "ns") return 1e9;
  if (unit == "us") return 1e6;
  if (unit == "ms") return 1e3;
  if (unit == "s") return 1;
  refuse(fmt::format("the 'time_unit' of '{}' is not ns, us, ms or s", shown_name));
}

/// The rows of one registered benchmark.
struct Rows {
  std::string name;
  std::vector<const Json*> repetitions;
  const Json* median = nullptr;
  const Json* mean = nullptr;
};

void add_repetition(const Json& row, GbenchBenchmark& benchmark) {
  const auto message = [&](const char* key) {
    const std::string text = optional_text(row, key).value_or("");
    return text.empty() ? "it gave no reason" : text;
  };
  if (lookup(row, "error_occurred") == true) {
    benchmark.error = message("error_message");
    return;
  }
  if (lookup(row, "skipped") == true) {
    benchmark.skipped = message("skip_message");
    return;
  }
  const std::string shown_name = printable(shorten(benchmark.name, 100));
  const double units = units_in_a_second(lookup(row, "time_unit"), shown_name);
  const auto seconds = [&](const char* key) {
    if (find_member(row, key) == nullptr) refuse(fmt::format("'{}' has no '{}'", shown_name, key));
    const double time = optional_number(row, key).value_or(-1);
    if (time < 0) benchmark.error = fmt::format("its {} is negative or not a finite number", key);
    return time / units;
  };
  benchmark.repetitions.push_back({seconds("real_time"), seconds("cpu_time"), counters_of(row)});
}

GbenchBenchmark read_benchmark(const Rows& rows) {
  GbenchBenchmark benchmark{.name = rows.name};
  for (const Json* row : rows.repetitions) {
    if (!benchmark.error) add_repetition(*row, benchmark);
  }
  if (rows.repetitions.empty()) {
    benchmark.aggregate = rows.median != nullptr ? "median" : "mean";
    add_repetition(rows.median != nullptr ? *rows.median : *rows.mean, benchmark);
  }
  if (benchmark.error) benchmark.skipped.reset();
  if (benchmark.error || benchmark.skipped) benchmark.repetitions.clear();
  return benchmark;
}

/// Such as "median" or "stddev", or nothing for a repetition. Before version 1.5 only a suffix says
/// so. The library writes `_mean` and `_stddev` together, which tells them from a benchmark that is
/// itself called `BM_mean`.
std::optional<std::string> aggregate_in(const Json& row, const std::set<std::string_view>& names) {
  const std::string& name = as_text(row, "name");
  const std::size_t cut = name.rfind('_');
  std::string suffix = cut == std::string::npos ? "" : name.substr(cut + 1);
  if (lookup(row, "run_type") == "aggregate")
    return optional_text(row, "aggregate_name").value_or(suffix);
  if (!lookup(row, "run_type").is_null()) return std::nullopt;
  if ((suffix == "BigO" || suffix == "RMS") && find_member(row, "real_time") == nullptr)
    return suffix;
  if (suffix != "mean" && suffix != "median" && suffix != "stddev") return std::nullopt;
  const auto has = [&](const char* ending) { return names.contains(name.substr(0, cut) + ending); };
  const bool is_one_of_a_set = has("_stddev") && (has("_mean") || has("_median") || has(""));
  return is_one_of_a_set ? std::optional(suffix) : std::nullopt;
}

/// Repetitions may be interleaved, and only a row's indices tell namesakes apart.
std::vector<Rows> group(const Json::array_t& written) {
  std::set<std::string_view> names;
  for (const Json& row : written) {
    if (!lookup(row, "name").is_string()) refuse("an entry of 'benchmarks' has no 'name'");
    names.insert(as_text(row, "name"));
  }
  std::vector<Rows> groups;
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::size_t> places;
  for (const Json& row : written) {
    const std::optional<std::string> aggregate = aggregate_in(row, names);
    const bool median = aggregate == "median";
    if (aggregate && !median && aggregate != "mean") continue;
    const std::string& full = as_text(row, "name");
    const std::string name =
        aggregate ? optional_text(row, "run_name").value_or(full.substr(0, full.rfind('_'))) : full;
    const auto [place, added] =
        places.try_emplace({name, integer_or_none(lookup(row, "family_index")).value_or(0),
                            integer_or_none(lookup(row, "per_family_instance_index")).value_or(0)},
                           groups.size());
    if (added) groups.emplace_back();
    Rows& rows = groups[place->second];
    if (aggregate) {
      (median ? rows.median : rows.mean) = &row;
    } else {
      rows.repetitions.push_back(&row);
    }
  }
  std::map<std::string_view, std::size_t> seen;
  for (const auto& [key, place] : places) {
    const std::string& name = std::get<0>(key);
    groups[place].name = gbench_namesake(name, seen[name]++);
  }
  return groups;
}

}  // namespace

const GbenchBenchmark* GbenchFile::find(std::string_view name) const {
  return find_in(benchmarks, name, &GbenchBenchmark::name);
}

std::string gbench_namesake(const std::string& name, std::size_t earlier) {
  return earlier == 0 ? name : fmt::format("{}#{}", name, earlier + 1);
}

Json parse_results_json(std::string_view text) {
  if (text.size() > kLargestGbenchJson) {
    throw std::runtime_error(fmt::format("larger than {}, the limit for Google Benchmark's JSON",
                                         format_bytes(kLargestGbenchJson)));
  }
  if (trim(text).empty()) refuse("it is empty");
  return parse_loose_json(text, kMostValues);
}

GbenchFile parse_gbench_json(std::string_view text) {
  return read_gbench_json(parse_results_json(text));
}

GbenchFile read_gbench_json(const Json& json) {
  if (!lookup(json, "benchmarks").is_array()) refuse("it has no list called 'benchmarks'");
  const Json& version = lookup(json, "context", "json_schema_version");
  if (!version.is_null() && version != Json(1)) refuse("its 'json_schema_version' is not 1");
  GbenchFile file{.context = read_context(lookup(json, "context"))};
  for (const Rows& rows : group(as_list(json, "benchmarks"))) {
    file.benchmarks.push_back(read_benchmark(rows));
  }
  return file;
}

}  // namespace ikbench::formats
