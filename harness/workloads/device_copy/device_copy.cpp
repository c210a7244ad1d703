#include "harness/workloads/device_copy/device_copy.h"

#include <algorithm>
#include <utility>

#include "harness/platform/device/selection.h"
#include "harness/workloads/device_copy/copy_loop.h"

namespace ikbench {
namespace {

using device_copy::Direction;
using device_copy::Settings;

struct NamedDirection {
  std::string_view name;
  Direction direction;
};

constexpr NamedDirection kDirections[] = {
    {"h2d", Direction::HostToDevice},
    {"d2h", Direction::DeviceToHost},
    {"bidirectional", Direction::Bidirectional},
    {"d2d", Direction::WithinDevice},
    {"peer", Direction::Peer},
};

std::vector<std::string> direction_names() {
  std::vector<std::string> names;
  for (const NamedDirection& entry : kDirections) names.emplace_back(entry.name);
  return names;
}

std::vector<ParameterSpec> declare_parameters() {
  return {
      {.name = "direction",
       .type = ParameterType::Choice,
       .help = "Host to device, device to host, both at once, within the device's memory, or from "
               "the device to another.",
       .default_value = "h2d",
       .keywords = direction_names()},
      {.name = "size",
       .type = ParameterType::Size,
       .help = "The bytes in one copy. A size that does not fit is skipped.",
       .default_value = "256MiB",
       .minimum = 1},
      {.name = "host_memory",
       .type = ParameterType::Choice,
       .help = "Page-locked memory from the driver, or ordinary memory that the driver must stage. "
               "It has no bearing on `d2d` and `peer` copies.",
       .default_value = "pinned",
       .keywords = {"pinned", "pageable"}},
      platform::backend_parameter(),
      platform::device_parameter(),
      {.name = "peer",
       .type = ParameterType::Integer,
       .help = "The device that a `peer` copy goes to. Left out, it is the next card, or the first "
               "after the last. `all` gives a case for each other card.",
       .minimum = 0,
       .discovered_from = std::vector<std::string>{"backend", "device"}},
      {.name = "link",
       .type = ParameterType::Text,
       .help = "The PCIe link that the device should have, such as `gen5 x16`. `auto` is the most "
               "that the card and the hops above it support, so it passes a card in a poor slot.",
       .default_value = "auto",
       .keywords = {"auto"},
       .role = Role::Incidental},
      {.name = "contend",
       .type = ParameterType::Choice,
       .help = "With `all`, every other device makes the same copies meanwhile, which shows the "
               "links that they share.",
       .default_value = "none",
       .keywords = {"none", "all"}},
      {.name = "watch",
       .type = ParameterType::Duration,
       .help = "How long to go on copying after the last sample, to measure the links' rates of "
               "errors. Once a PCIe packet is resent, the watch goes on for up to a minute. "
               "Any `timeout` must allow for that.",
       .minimum = 0,
       .maximum = 120,
       .role = Role::Incidental},
  };
}

std::vector<MetricSpec> declare_metrics() {
  return {
      {.name = "time",
       .unit = unit::kSeconds,
       .better = Better::Lower,
       .kind = MetricKind::Sampled,
       .help = "For one copy, or one each way, in a queue of them. By the device's clock; with "
               "pageable memory, by the host's."},
      {.name = "bandwidth",
       .unit = unit::kBandwidth,
       .better = Better::Higher,
       .kind = MetricKind::Sampled,
       .help = "The traffic: bytes across the link, with both directions summed for "
               "`bidirectional`; bytes read plus bytes written for `d2d`.",
       .headline = true,
       .limit = "link_limit"},
      {.name = "copy_rate",
       .unit = unit::kBandwidth,
       .better = Better::Higher,
       .kind = MetricKind::Sampled,
       .help = "The bytes delivered: half of `bandwidth` for `d2d`, and otherwise equal to it."},
      {.name = "total_bandwidth",
       .unit = unit::kBandwidth,
       .better = Better::Higher,
       .kind = MetricKind::Sampled,
       .help = "The sum of `bandwidth` over this device and those that contend with it."},
      {.name = "link_limit",
       .unit = unit::kBandwidth,
       .help = "What the expected link carries before packet headers, doubled for `bidirectional`. "
               "It is PCIe's, or NVLink-C2C's to a Grace CPU, and missing for other routes."},
      {.name = "healthy_share",
       .unit = unit::kRatio,
       .help =
           "The least share of `link_limit` that large pinned one-way copies reach on a healthy "
           "host: 65% from Gen4 on, and 50% before it and for NVLink-C2C."},
      {.name = "link_gen",
       .unit = unit::kCount,
       .better = Better::Higher,
       .help = "The PCIe generation of the narrowest hop, read while copies are in flight."},
      {.name = "link_width",
       .unit = unit::kCount,
       .better = Better::Higher,
       .help = "The lanes of the narrowest hop, read while copies are in flight."},
      {.name = "throttled",
       .unit = unit::kCount,
       .better = Better::Lower,
       .help = "1 if heat, a power brake or a hardware slowdown held the clocks down after any "
               "sample, else 0. Idling and power caps do not count."},
      {.name = "replays",
       .unit = unit::kCount,
       .better = Better::Lower,
       .help = "PCIe packets that the device had to send again during the case."},
      {.name = "ecc_errors",
       .unit = unit::kCount,
       .better = Better::Lower,
       .help = "Errors in the device's memory during the case, corrected or not."},
      {.name = "fabric_errors",
       .unit = unit::kCount,
       .better = Better::Lower,
       .help =
           "Replays and recoveries on the device's NVLinks during the case; on AMD, uncorrected "
           "errors of Infinity Fabric."},
      {.name = "watched",
       .unit = unit::kSeconds,
       .help = "The length of the watch over which the next rates were measured."},
      {.name = "replay_rate",
       .unit = unit::kRate,
       .better = Better::Lower,
       .help = "PCIe packets sent again, during the watch."},
      {.name = "replay_limit",
       .unit = unit::kRate,
       .help = "The `replay_rate` above which NVIDIA's DCGM warns: 8, 16 and 31 a minute at Gen3, "
               "Gen4 and Gen5 x16."},
      {.name = "fabric_crc_rate",
       .unit = unit::kRate,
       .better = Better::Lower,
       .help = "Errors that the links to other GPUs put right, during the watch."},
      {.name = "lost_gpus",
       .unit = unit::kCount,
       .better = Better::Lower,
       .help = "The machine's GPUs, measured or not, that have left the bus or need a reset."},
  };
}

Settings settings_of(const Parameters& parameters) {
  const std::string_view direction = as_text(parameters, "direction");
  Settings settings{
      .direction = std::ranges::find(kDirections, direction, &NamedDirection::name)->direction,
      .size = static_cast<std::size_t>(as_integer(parameters, "size")),
      .pinned = as_text(parameters, "host_memory") == "pinned",
      .contend = as_text(parameters, "contend") == "all",
      .device = as_integer(parameters, "device"),
      .link = platform::PcieLink::parse(as_text(parameters, "link"))};
  if (!lookup(parameters, "peer").is_null()) settings.peer = as_integer(parameters, "peer");
  if (const auto watch = optional_number(parameters, "watch"); watch > 0)
    settings.watch = Seconds(*watch);
  return settings;
}

class DeviceCopy final : public Workload {
 public:
  DeviceCopy()
      : Workload({.name = "device_copy",
                  .summary = "Copies to, from, within and between GPUs, against the link's limit",
                  .mode = Mode::Looped,
                  .manual_time = true,
                  .parameters = declare_parameters(),
                  .metrics = declare_metrics()}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems;
    const std::string& link = as_text(parameters, "link");
    if (link != "auto" && !platform::PcieLink::parse(link)) {
      problems.push_back({{"link"},
                          "'" + link + "' is not a PCIe link",
                          "write a generation from 1 to 6 and the lanes, such as 'gen5 x16'"});
    }
    const Json& peer = lookup(parameters, "peer");
    if (as_text(parameters, "direction") == "peer" && peer.is_number() &&
        peer == lookup(parameters, "device")) {
      problems.push_back({{"peer"},
                          "a device is not its own peer",
                          "name another device, or use 'direction: d2d' for a copy within one"});
    }
    return problems;
  }

  Seconds further_time(const Parameters& parameters) const override {
    return Seconds(optional_number(parameters, "watch").value_or(0)) + device_copy::kLongestWatch;
  }

  Readiness readiness() override { return platform::readiness_of(backends_); }

  std::vector<std::string> discover(std::string_view parameter,
                                    const Parameters& parameters) override {
    const platform::Backend& backend = backends_.choose(as_text(parameters, "backend")).backend;
    if (parameter != "peer") return platform::device_numbers(backend);
    const platform::Device& source = backend.device(as_integer(parameters, "device"));
    device_copy::require_peer_access(source);
    std::vector<std::string> numbers;
    for (const platform::Device* card : backend.cards()) {
      if (!card->facts().is_on_card_of(source.facts()))
        numbers.push_back(std::to_string(card->facts().index));
    }
    if (numbers.empty()) throw Inapplicable(backend.title + " shows no other GPU to be a peer");
    return numbers;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<device_copy::CopyLoop>(
        backends_.choose(as_text(context.parameters, "backend")), settings_of(context.parameters),
        context.seed);
  }

 private:
  platform::Backends backends_;
};

}  // namespace

std::unique_ptr<Workload> make_device_copy_workload() {
  return std::make_unique<DeviceCopy>();
}

}  // namespace ikbench
