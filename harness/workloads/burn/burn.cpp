#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <set>
#include <thread>

#include "harness/base/lists.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/os/affinity.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/burn/metrics.h"
#include "harness/workloads/burn/summary.h"
#include "harness/workloads/support/device_workload.h"
#include "harness/workloads/support/multiplier.h"

namespace ikbench {
namespace burn {
namespace {

using Stage = Progress::Stage;

/// Between two readings of the sensors.
constexpr Seconds kLongestPause{0.25};
constexpr Seconds kShortestPause{0.005};

namespace param {
using namespace devices::param;
const Parameter<Seconds> duration{{.name = "duration",
                                   .type = ParameterType::Duration,
                                   .help = "How long the devices work.",
                                   .default_value = "3min",
                                   .minimum = 0.1,
                                   .maximum = 30 * 86400}};
const Parameter<Json> device_list{
    {.name = "devices",
     .help = "The devices to load at once, as a list of their numbers. `all` leaves out integrated "
             "graphics beside a card.",
     .default_value = "all",
     .keywords = {"all"},
     .may_be_list = true}};
const Parameter<Seconds> patience{
    {.name = "stall_timeout",
     .type = ParameterType::Duration,
     .help = "A device that takes longer than this to prepare, or over one batch of products, has "
             "hung. The others go on.",
     .default_value = "2min",
     .minimum = 0.1,
     .role = Role::Incidental}};
const Parameter<bool> stop_on_error{
    {.name = "stop_on_error",
     .type = ParameterType::Boolean,
     .help =
         "End the burn at the first wrong sum, hardware Xid, hang or failed call, on any device.",
     .default_value = "false",
     .role = Role::Incidental}};
}  // namespace param

/// Empty for `all`, and nothing if they are no numbers of devices.
std::optional<std::set<int>> device_numbers_in(const Parameters& parameters) {
  const Json& given = parameters[param::device_list];
  if (given == "all") return std::set<int>();
  const auto numbers = devices::numbers_in(given, 0, 1023);
  return numbers && !numbers->empty() ? numbers : std::nullopt;
}

/// Runs the devices' threads, and watches them from this one.
class Burn {
 public:
  Burn(const platform::Backend& backend, const std::vector<platform::Device*>& devices,
       const CaseContext& context)
      : context_(context),
        duration_(context.parameters[param::duration]),
        patience_(context.parameters[param::patience]) {
    const Timeline empty(duration_);
    for (platform::Device* device : devices) {
      logs_.push_back({&device->facts(), {empty}, empty, empty, empty});
      healths_.emplace_back(device->facts(), context.parameters);
      burners_.emplace_back(backend, *device, context, duration_);
    }
  }

  std::vector<DeviceLog> run() {
    while (has_any(Stage::Preparing)) std::this_thread::sleep_for(kShortestPause);
    skip_unless_all_can();
    for (devices::Health& health : healths_) health.start_measuring();
    start_ = Clock::now();
    for (Burner& burner : burners_) burner.start(*start_);
    while (has_any(Stage::Burning)) {
      read_sensors();
      if (context_.parameters[param::stop_on_error] && !sick_devices().empty()) stop();
      std::this_thread::sleep_for(
          std::clamp(duration_ / Timeline::kBins, kShortestPause, kLongestPause));
    }
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      healths_[i].report(logs_[i].health);
      if (logs_[i].failure) logs_[i].failure = healths_[i].explain(*logs_[i].failure);
    }
    return std::move(logs_);
  }

  bool was_stopped() const { return was_stopped_; }

 private:
  void stop() {
    for (Burner& burner : burners_) burner.stop();
    was_stopped_ = true;
  }

  std::vector<std::string> sick_devices() {
    std::vector<std::string> numbers;
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      if (healths_[i].has_heard_a_fault() || logs_[i].failure || logs_[i].progress.errors > 0)
        numbers.push_back(std::to_string(logs_[i].device->index));
    }
    return numbers;
  }

  /// Brings the logs up to date. A device that has failed is at no stage.
  bool has_any(Stage stage) {
    bool found = false;
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      DeviceLog& log = logs_[i];
      if (log.failure) continue;
      log.progress = burners_[i].progress();
      if (const auto fault = fault_in(log.progress)) {
        const Seconds at = log.progress.latest - start_.value_or(log.progress.latest);
        log.failure = fmt::format(
            "device {} {} {}: {}", log.device->index, log.progress.failure ? "failed" : "hung",
            start_ ? "after " + format_quantity(at.count(), unit::kSeconds) : "as it prepared",
            *fault);
        burners_[i].stop();
      }
      found = found || (!log.failure && log.progress.stage == stage);
    }
    return found;
  }

  std::optional<std::string> fault_in(const Progress& progress) {
    try {
      if (progress.failure) std::rethrow_exception(progress.failure);
    } catch (const Skip& skip) {
      if (!start_ && !skip_) skip_ = progress.failure;
      return skip.what();
    } catch (const std::exception& error) {
      is_broken_ = true;
      return error.what();
    }
    const bool is_working = progress.stage == Stage::Preparing || progress.stage == Stage::Burning;
    // Preparing is work for the host, whose CPUs may be few.
    const Seconds allowed = patience_ * (start_ ? 1 : (logs_.size() + cpus_ - 1) / cpus_);
    if (!is_working || Clock::now() - progress.latest < allowed) return std::nullopt;
    is_broken_ = true;
    return fmt::format("it finished nothing in {}; raise `stall_timeout` if it is only slow",
                       spell_quantity(allowed.count(), kTime));
  }

  /// A burn of only some devices is not the one that was asked for. A broken device is still told.
  void skip_unless_all_can() {
    if (!skip_ || is_broken_ || std::ranges::any_of(healths_, &devices::Health::has_heard_a_fault))
      return;
    stop();
    // The next case will use these devices.
    const auto deadline = after(Clock::now(), patience_);
    while (has_any(Stage::Ready) && Clock::now() < deadline)
      std::this_thread::sleep_for(kShortestPause);
    std::rethrow_exception(skip_);
  }

  void read_sensors() {
    const Seconds at = Clock::now() - *start_;
    double flops = 0;
    std::string heat;
    double hottest = 0;
    for (std::size_t i = 0; i < logs_.size(); ++i) {
      DeviceLog& log = logs_[i];
      healths_[i].listen();
      if (log.failure || log.progress.stage != Stage::Burning) continue;
      healths_[i].look();
      const platform::Sensors now = healths_[i].monitor().sensors();
      if (now.clock) log.clock.add(at, *now.clock);
      if (now.power) log.power.add(at, *now.power);
      if (now.temperature) log.temperature.add(at, *now.temperature);
      if (now.temperature > hottest) heat = fmt::format(", {:.0f} °C", hottest = *now.temperature);
      flops += log.progress.latest_flops;
    }
    if (at - shown_ < kLongestPause) return;
    shown_ = at;
    const std::vector<std::string> sick = sick_devices();
    context_.show_progress(
        fmt::format("{:.0f}% done, {}{}, {}", std::min(100.0, 100 * at / duration_),
                    format_quantity(flops, unit::kFlops), heat,
                    sick.empty() ? "no fault" : "FAULT on device " + join(sick, ", ")));
  }

  const CaseContext& context_;
  Seconds duration_;
  Seconds patience_;
  std::vector<DeviceLog> logs_;
  std::deque<devices::Health> healths_;
  std::deque<Burner> burners_;
  std::optional<Clock::time_point> start_;
  Seconds shown_{0};
  std::exception_ptr skip_;
  bool is_broken_ = false;
  bool was_stopped_ = false;
  std::size_t cpus_ = std::max<std::size_t>(allowed_cpus().size(), 1);
};

class BurnWorkload final : public devices::DeviceWorkload {
 public:
  BurnWorkload()
      : DeviceWorkload(
            {.name = "burn",
             .summary =
                 "Keeps every GPU multiplying at once, and finds wrong sums and sagging clocks",
             .mode = Mode::OneShot,
             .parameters = {param::duration, param::dtype, param::m, param::n, param::k,
                            param::library, param::backend, param::device_list, param::patience,
                            param::stop_on_error, param::hardware_xids},
             .metrics = devices::with_health({metric::flops, metric::errors, metric::droop,
                                              metric::lag, metric::power, metric::temperature,
                                              metric::products, devices::metric::max_error,
                                              devices::metric::vendor_library})}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = DeviceWorkload::validate(parameters);
    devices::validate_product(parameters, problems);
    if (!device_numbers_in(parameters)) {
      problems.push_back({{"devices"},
                          "`devices` must be `all`, or numbers from 0 to 1023",
                          "write a list such as [0, 1]"});
    }
    return problems;
  }

  Seconds expected_duration(const Parameters& parameters) const override {
    return parameters[param::duration];
  }

  Seconds further_time(const Parameters& parameters) const override {
    return 2 * parameters[param::patience];
  }

  Result measure(const CaseContext& context) override {
    const platform::BackendChoice choice = choose_backend(context.parameters);
    auto devices = list_of(device_numbers_in(context.parameters).value(),
                           [&](int number) { return &choice.backend.device(number); });
    if (devices.empty()) devices = choice.backend.working_devices();

    Result result;
    platform::describe_device(choice, *devices.front(), result);
    for (const char* key : {"device", "pci_address"}) result.effective.erase(key);
    result.effective["devices"] =
        list_of(devices, [](const platform::Device* each) { return each->facts().index; });
    std::vector<std::string> models;
    for (const platform::Device* each : devices) add_once(models, each->facts().name);
    if (devices.size() > 1) {
      result.subject = fmt::format("{} devices: {}", devices.size(),
                                   replace_all(result.subject, models.front(), join(models, ", ")));
    }
    Burn burn(choice.backend, devices, context);
    summarise(burn.run(), result);
    if (!burn.was_stopped()) return result;
    const char* note = "the burn was stopped early, at a fault";
    result.limitations.emplace_back(note);
    for (const MetricSpec& spec : declaration().metrics)
      result.doubts.push_back({spec, Verdict::Pass, note});
    return result;
  }
};

}  // namespace
}  // namespace burn

std::unique_ptr<Workload> make_burn_workload() {
  return std::make_unique<burn::BurnWorkload>();
}

}  // namespace ikbench
