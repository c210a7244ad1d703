#include "harness/workloads/serve/energy_meter.h"

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/workloads/serve/metrics.h"

namespace ikbench::serve {
namespace {

/// The driver's count moves only about ten times a second.
constexpr Seconds kShortestMetering{2};

bool is_on_this_machine(const std::string& url) {
  static const Regex loopback(
      R"(^https?://(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\])(:\d+)?([/?]|$))");
  return loopback.is_in(to_lower(url));
}

/// In a container the driver may hide other containers' processes, but not the memory that they
/// hold.
bool is_in_use(const platform::GpuFacts& facts) {
  const auto bytes = [&](const char* name) { return optional_number(facts[name]).value_or(0); };
  return facts["processes"] > 0 ||
         (!facts["memory_free"].is_null() &&
          bytes("memory") - bytes("memory_free") - bytes("memory_reserved") > 0x1p30);
}

}  // namespace

EnergyMeter::EnergyMeter(const std::vector<std::string>& urls) {
  if (!std::ranges::all_of(urls, is_on_this_machine)) {
    energy_ = Missing{"the server's URL is not localhost, so its GPUs may be elsewhere"};
    return;
  }
  const auto listed = platform::if_known(platform::nvidia_addresses());
  for (const auto& address : listed.value_or(std::vector<platform::Known<std::string>>())) {
    const platform::NvmlDevice gpu(platform::if_known(address));
    if (is_in_use(gpu.facts())) gpus_.push_back(gpu);
  }
  energy_ = gpus_.empty() ? Missing{"no NVIDIA GPU of this machine is in use"} : read();
  start_ = Clock::now();
}

platform::Known<double> EnergyMeter::read() const {
  double joules = 0;
  for (const platform::NvmlDevice& gpu : gpus_) {
    const platform::Known<std::uint64_t> total = gpu.energy();
    if (const auto* missing = std::get_if<Missing>(&total)) return *missing;
    joules += static_cast<double>(std::get<std::uint64_t>(total)) / 1e3;
  }
  return joules;
}

void EnergyMeter::stop() {
  const std::optional<double> before = platform::if_known(energy_);
  if (!before) return;
  energy_ = read();
  time_ = Clock::now() - start_;
  double* joules = std::get_if<double>(&energy_);
  if (joules == nullptr) return;
  *joules -= *before;
  if (*joules <= 0) energy_ = Missing{"the GPUs' count of energy did not rise"};
  if (time_ < kShortestMetering)
    energy_ = Missing{"a load of under 2 s is too short for the GPUs' count of energy"};
}

void EnergyMeter::describe(Result& result) const {
  auto& metrics = result.metrics;
  if (const auto* missing = std::get_if<Missing>(&energy_)) {
    metrics[metric::gpu_power] = metrics[metric::energy_per_token] = *missing;
    return;
  }
  const double joules = std::get<double>(energy_);
  result.effective["gpus_metered"] = gpus_.size();
  result.limitations.push_back("the energy is that of the " + count_of(gpus_.size(), "GPU") +
                               " in use on this machine, whichever programs used it");
  metrics[metric::gpu_power] = Exact{joules / time_.count()};
  metrics[metric::energy_per_token] = metrics.at(metric::token_rate);
  if (const auto* rate = std::get_if<Estimate>(&metrics.at(metric::token_rate)))
    metrics[metric::energy_per_token] =
        Exact{joules / (rate->value * std::get<Exact>(metrics.at(metric::time)).value)};
}

}  // namespace ikbench::serve
