#include <fmt/format.h>
#include <ikbench/result.h>

#include <algorithm>

#include "harness/base/text.h"
#include "harness/platform/memory_budget.h"
#include "harness/platform/storage/traffic_audit.h"
#include "harness/platform/storage/volume_report.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/weights_load/reader.h"

namespace ikbench {
namespace weights_load {
namespace {

constexpr Seconds kDefaultBudget{120};
/// With fewer, the wait for the last worker would count for too much.
constexpr std::uint64_t kPiecesForEachWorker = 4;
constexpr std::uint64_t kFewestPieces = 16;
/// The fewest with which the median's interval leaves out the best and the worst.
constexpr int kPasses = 9;

namespace param {
using namespace platform::param;
const Parameter<std::string> path{
    {.name = "path",
     .type = ParameterType::Path,
     .help = "A model's folder, or a file of weights with the rest of its "
             "numbered set. It is only read.",
     .required = true,
     .role = Role::Incidental}};
const Parameter<std::size_t> workers{
    {.name = "workers",
     .type = ParameterType::Integer,
     .help = "The most threads to try: 1, 2, 4 and so on up to this.",
     .default_value = "16",
     .minimum = 1,
     .maximum = 256}};
}  // namespace param

namespace metric {
const MetricSpec bandwidth{"bandwidth",
                           unit::kBandwidth,
                           Better::Higher,
                           MetricKind::Sampled,
                           "The read rate in fresh passes, with the number of threads that the "
                           "search chose.",
                           true,
                           "link_limit"};
const MetricSpec time{"time",
                      unit::kSeconds,
                      Better::Lower,
                      MetricKind::Sampled,
                      "What reading all the shards takes at that rate.",
                      true};
const MetricSpec best_workers{
    .name = "best_workers",
    .unit = unit::kCount,
    .help =
        "The fewest threads that reach 95% of the best rate. Missing if the "
        "disk was too unsteady to tell.",
    .headline = true};
const MetricSpec size{.name = "size", .unit = unit::kBytes, .help = "The shards' total size."};
}  // namespace metric

Declaration declare() {
  return {
      .name = "weights_load",
      .summary = "How fast a model's shards are read when uncached, and with how many threads",
      .mode = Mode::SelfTimed,
      .parameters = {param::path, param::workers, param::require},
      .metrics = {metric::bandwidth, metric::time, metric::best_workers, metric::size,
                  platform::metric::link_limit},
  };
}

/// A count is of pieces. The one by default wakes a drive that was idle.
void warm_up(Reader& reader, const CaseContext& context) {
  Seconds spent{0};
  for (std::int64_t pieces = 0; context.warmup_time ? spent < *context.warmup_time
                                                    : pieces < context.warmup_count.value_or(1);
       ++pieces)
    spent += reader.read(1, 1).time;
}

std::vector<std::string> names_of(const Shards& shards) {
  return list_of<std::string>(shards.files, [&](const Shard& shard) {
    return std::filesystem::path(shard.path).filename();
  });
}

void describe_search(const Search& search, const SearchLimits& limits, Result& result) {
  Json::array_t levels;
  for (const Level& level : search.levels) {
    levels.emplace_back(Json{
        {"workers", level.workers}, {"bytes", level.pass.bytes}, {"bandwidth", level.pass.rate()}});
  }
  result.effective["workers"] = search.workers;
  result.effective["levels"] = std::move(levels);
  if (search.doubt) {
    result.metrics[metric::best_workers] = Missing{*search.doubt};
    result.findings.push_back(fmt::format("no `best_workers`, since {}; `bandwidth` is with {}",
                                          *search.doubt, count_of(search.workers, "worker")));
    return;
  }
  result.metrics[metric::best_workers] = Exact{static_cast<double>(search.workers)};
  if (search.workers == limits.most_workers && search.workers > 1)
    result.limitations.emplace_back("the most workers tried were the best, so more may be better");
}

class WeightsLoad final : public Workload {
 public:
  WeightsLoad() : Workload(declare()) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    return platform::validate_requirements(parameters);
  }

  Seconds further_time(const Parameters& /*parameters*/) const override { return kDefaultBudget; }

  Result measure(const CaseContext& context) override {
    const Shards shards = open_shards(context.parameters[param::path]);
    Reader reader(shards);
    const auto wanted = context.parameters[param::workers];
    const std::size_t most = std::min(wanted, reader.piece_count());
    platform::require_memory(static_cast<double>(most * Reader::kPiece));
    const auto bytes_for = [&](std::size_t workers) {
      return std::min(shards.bytes,
                      std::max(kFewestPieces, kPiecesForEachWorker * workers) * Reader::kPiece);
    };
    const SearchLimits limits{most, bytes_for(most), shards.bytes,
                              context.budget.value_or(kDefaultBudget)};

    const platform::TrafficAudit audit(shards.volume);
    warm_up(reader, context);
    const auto end = after(Clock::now(), limits.budget);
    const Search search = search_workers(limits, [&](std::size_t workers, std::uint64_t bytes) {
      return reader.read(workers, bytes);
    });
    // The pass that won the search was partly lucky, so it is no sample.
    Samples rates;
    Samples times;
    for (int pass = 0; pass < kPasses && (pass == 0 || Clock::now() < end); ++pass) {
      rates.push_back(reader.read(search.workers, bytes_for(search.workers)).rate());
      times.push_back(static_cast<double>(shards.bytes) / rates.back());
    }

    Result result{.metrics = {{"bandwidth", rates},
                              {"time", times},
                              {"size", Exact{static_cast<double>(shards.bytes)}}},
                  .effective = Json{{"shards", names_of(shards)}},
                  .findings = shards.doubts};
    add_condition(result, "the shards' size in bytes", shards.bytes);
    describe_search(search, limits, result);
    audit.conclude({.read = reader.bytes_read()}, result);
    platform::describe_volume(shards.volume, 1, result);
    platform::check_requirements(context.parameters, shards.volume, result);
    result.subject = fmt::format("{} in {}, on {}", format_bytes(static_cast<double>(shards.bytes)),
                                 count_of(shards.files.size(), "shard"), result.subject);
    if (most < wanted) {
      result.limitations.push_back(
          fmt::format("the shards are too small to try more than {}", count_of(most, "worker")));
    }
    if (reader.bytes_read() > shards.bytes) {
      result.limitations.emplace_back(
          "the shards were read more than once, which a cache below the file system can speed up");
    }
    return result;
  }
};

}  // namespace
}  // namespace weights_load

std::unique_ptr<Workload> make_weights_load_workload() {
  return std::make_unique<weights_load::WeightsLoad>();
}

}  // namespace ikbench
