#include <fmt/format.h>

#include <algorithm>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/platform/storage/caches.h"
#include "harness/platform/storage/traffic_audit.h"
#include "harness/platform/storage/volume_report.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/storage/any_disk.h"
#include "harness/workloads/storage/engine.h"
#include "harness/workloads/storage/job_result.h"

namespace ikbench {
namespace storage {
namespace {

/// A slow disk's rate, to allow time for writing the scratch file.
constexpr double kSlowestFill = 20e6;
constexpr Seconds kShortest{0.02};
/// A drive's own memory may hold a smaller file.
constexpr std::uint64_t kSmallFile = 256 << 20;
constexpr std::int64_t kDefaultWarmupWindows = 2;

namespace param {
using namespace platform::param;
const Parameter<std::string> path{
    {.name = "path",
     .type = ParameterType::Path,
     .help = "A folder on the disk to measure. An unnamed scratch file is made in it. "
             "`any_disk` looks for such a folder, starting with /var/tmp, and skips the case if "
             "there is none.",
     .required = true,
     .keywords = {kAnyDisk},
     .role = Role::Incidental}};
const Parameter<std::uint64_t> file_size{
    {.name = "file_size",
     .type = ParameterType::Size,
     .help = "The scratch file's size, which the threads divide among them. Make it several "
             "times any cache that lies below the file system.",
     .default_value = "1GiB",
     .minimum = 4096,
     .maximum = 0x1p50}};
const Parameter<std::string> pattern{
    {.name = "pattern",
     .type = ParameterType::Choice,
     .help = "Sequential or random; reads, writes or (`rw`, `randrw`) a mix. The names are fio's.",
     .default_value = "read",
     .keywords = {"read", "randread", "write", "randwrite", "rw", "randrw"}}};
const Parameter<double> read_share{
    {.name = "read_share",
     .type = ParameterType::Number,
     .help = "The share of a mixed pattern's requests that are reads.",
     .default_value = "50%",
     .minimum = 0.01,
     .maximum = 0.99}};
const Parameter<std::size_t> block_size{
    {.name = "block_size",
     .type = ParameterType::Size,
     .help = "The size of each request: a multiple of what the file system asks for direct I/O.",
     .default_value = "256KiB",
     .minimum = Sectors::kSize,
     .maximum = 1 << 30}};
const Parameter<unsigned> queue_depth{
    {.name = "queue_depth",
     .type = ParameterType::Integer,
     .help = "How many requests each thread keeps in flight. `psync` can keep only one.",
     .default_value = "1",
     .minimum = 1,
     .maximum = 4096}};
const Parameter<std::size_t> threads{
    {.name = "threads",
     .type = ParameterType::Integer,
     .help = "How many threads, each with its own queue and its own part of the file.",
     .default_value = "1",
     .minimum = 1,
     .maximum = 512}};
const Parameter<std::string> engine{
    {.name = "engine",
     .type = ParameterType::Choice,
     .help = "How requests reach the kernel. `auto` takes the first of the others that the "
             "system allows.",
     .default_value = kAutoEngine,
     .keywords = engine_choices()}};
const Parameter<Seconds> duration{
    {.name = "duration",
     .type = ParameterType::Duration,
     .help = "How long to measure. The benchmark's `warmup` comes first, and is by default a "
             "tenth as long.",
     .default_value = "5s",
     .minimum = kShortest.count(),
     .maximum = 7 * 24 * 3600}};
}  // namespace param

Settings settings_of(const Parameters& parameters) {
  const std::string& pattern = parameters[param::pattern];
  return {.random = pattern.starts_with("rand"),
          .read_share = pattern.ends_with("rw")     ? parameters[param::read_share]
                        : pattern.ends_with("read") ? 1
                                                    : 0,
          .block_size = parameters[param::block_size],
          .file_size = parameters[param::file_size],
          .depth = parameters[param::queue_depth],
          .threads = parameters[param::threads],
          .engine = parameters[param::engine],
          .duration = parameters[param::duration]};
}

Settings settings_of(const CaseContext& context) {
  Settings settings = settings_of(context.parameters);
  settings.seed = context.seed;
  if (context.budget) settings.duration = std::clamp(*context.budget, kShortest, settings.duration);
  const auto windows = static_cast<double>(context.warmup_count.value_or(kDefaultWarmupWindows));
  settings.warmup = context.warmup_time.value_or(windows * settings.duration / Meter::kWindows);
  return settings;
}

std::string spell_size(std::uint64_t bytes) {
  return spell_quantity(static_cast<double>(bytes), kSize);
}

void require_alignment(const Settings& settings, const ScratchFile& file,
                       const platform::Volume& volume) {
  if (settings.block_size % file.alignment != 0) {
    throw std::runtime_error(fmt::format(
        "a `block_size` of {} is misaligned: direct I/O needs a multiple of {} on {}",
        spell_size(settings.block_size), spell_size(file.alignment), volume.description()));
  }
  if (settings.writes()) platform::refuse_cached_writes(volume, settings.block_size);
}

void note_whole_records(const Settings& settings, const platform::Volume& volume, Result& result) {
  if (!volume.zfs || settings.block_size % volume.zfs->record_size == 0) return;
  result.findings.push_back(fmt::format(
      "ZFS fetches whole records, so the disks gave at least {} for each read of {}; a dataset "
      "with a smaller `recordsize` would waste less",
      spell_size(volume.zfs->fetched_for(settings.block_size)), spell_size(settings.block_size)));
}

struct NoFile final : Fixture {
  FixtureView view() const override { return {}; }
};

class StorageWorkload final : public Workload {
 public:
  StorageWorkload()
      : Workload({.name = "storage",
                  .summary = "A disk's bandwidth, IOPS and latency, by verified direct I/O",
                  .mode = Mode::SelfTimed,
                  .parameters =
                      {
                          param::path,
                          param::file_size,
                          param::pattern,
                          param::read_share,
                          param::block_size,
                          param::queue_depth,
                          param::threads,
                          param::engine,
                          param::duration,
                          param::require,
                      },
                  .metrics = declare_metrics()}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = platform::validate_requirements(parameters);
    const Settings settings = settings_of(parameters);
    if (settings.block_size % Sectors::kSize != 0) {
      problems.push_back({{"block_size"},
                          fmt::format("a block of {} bytes is misaligned: direct I/O needs a "
                                      "multiple of 512",
                                      settings.block_size),
                          "write a size such as 4KiB or 1MiB; kB and MB are powers of 1,000"});
    } else if (const std::uint64_t least = settings.block_size * settings.threads * settings.depth;
               settings.file_size < least) {
      problems.push_back({{"file_size"},
                          fmt::format("a file of {} is less than the {} that would be in flight",
                                      spell_size(settings.file_size), spell_size(least)),
                          "raise `file_size` far above that, or lower `queue_depth`"});
    }
    return problems;
  }

  Seconds expected_duration(const Parameters& parameters) const override {
    return settings_of(parameters).duration;
  }

  Seconds further_time(const Parameters& parameters) const override {
    return Seconds(static_cast<double>(parameters[param::file_size]) / kSlowestFill);
  }

  std::optional<std::string> fixture_key(const Parameters& parameters) const override {
    return canonical_json(Json::array({parameters[param::path], parameters.json(param::file_size),
                                       parameters.json(param::require)}));
  }

  std::unique_ptr<Fixture> make_fixture(const CaseContext& context) override {
    const auto make = [&](const std::string& folder, const std::vector<std::string>& passed_over) {
      return make_scratch_file(folder, settings_of(context).file_size, context.seed, passed_over);
    };
    const std::string& path = context.parameters[param::path];
    if (path == kAnyDisk) return make_on_any_disk(make);
    // The disk that it lies on instead may be the system's, and is not ours to fill or wear.
    if (platform::lacks_required_mount(context.parameters, path)) return std::make_unique<NoFile>();
    return make(path, {});
  }

  Readiness readiness() override {
    const Engines engines = make_engines(kAutoEngine, -1, 1, 1);
    return {true,
            "with the engine " + engines.name +
                (engines.refusals.empty() ? "" : ", since " + join(engines.refusals, ", and "))};
  }

  Result measure(const CaseContext& context) override {
    const Settings settings = settings_of(context);
    if (context.fixture.descriptors.empty()) {
      const platform::Volume volume = platform::volume_of(context.parameters[param::path]);
      Result result{.error = "it was not measured, since no disk is mounted at " + volume.path};
      platform::check_requirements(context.parameters, volume, result);
      return result;
    }
    const ScratchFile file(context.fixture);
    const platform::Volume volume = platform::volume_of(file.folder);
    require_alignment(settings, file, volume);
    const platform::TrafficAudit audit(volume);
    const JobReport report = run_job(settings, file);
    Result result = result_of(settings, report);
    result.effective["alignment"] = file.alignment;
    audit.conclude(report.totals.traffic, result, settings.block_size);
    note_whole_records(settings, volume, result);
    platform::describe_volume(volume, settings.directions(), result);
    platform::check_requirements(context.parameters, volume, result);
    if (!file.passed_over.empty()) {
      result.limitations.push_back(
          fmt::format("measured in {}, since {}", volume.path, join(file.passed_over, "; and ")));
    }
    if (settings.file_size < kSmallFile) {
      result.limitations.push_back(fmt::format("a file of {} may fit in the drive's own cache",
                                               spell_size(settings.file_size)));
    }
    if (settings.duration < expected_duration(context.parameters))
      note_cut_short(context.parameters, result);
    result.subject += ", through " + report.engine;
    return result;
  }

 private:
  /// A drive slows once its cache is full, so a short run is no sample of a long one.
  void note_cut_short(const Parameters& parameters, Result& result) const {
    result.limitations.emplace_back("`budget` cut the `duration` short");
    const std::string& usual = *param::duration.default_value;
    if (parameters[param::duration].count() <= parse_quantity(usual, kTime).value) return;
    for (const MetricSpec& spec : declaration().metrics) {
      result.doubts.push_back(
          {spec.name, Verdict::Pass, "only a part of the `duration` was measured; raise `budget`"});
    }
  }
};

}  // namespace
}  // namespace storage

std::unique_ptr<Workload> make_storage_workload() {
  return std::make_unique<storage::StorageWorkload>();
}

}  // namespace ikbench
