#include <algorithm>

#include "harness/base/lists.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/device_copy/copy_loop.h"
#include "harness/workloads/device_copy/metrics.h"
#include "harness/workloads/support/device_workload.h"

namespace ikbench {
namespace device_copy {
namespace {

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
  return list_of<std::string>(kDirections, &NamedDirection::name);
}

namespace param {
using namespace devices::param;
const Parameter<std::string> direction{
    {.name = "direction",
     .type = ParameterType::Choice,
     .help = "Host to device, device to host, both at once, within the device's memory, or from "
             "the device to another.",
     .default_value = "h2d",
     .keywords = direction_names()}};
const Parameter<std::size_t> size{
    {.name = "size",
     .type = ParameterType::Size,
     .help = "The bytes in one copy. A size that does not fit is skipped.",
     .default_value = "256MiB",
     .minimum = 1}};
const Parameter<std::string> host_memory{
    {.name = "host_memory",
     .type = ParameterType::Choice,
     .help = "Page-locked memory from the driver, or ordinary memory that the driver must stage. "
             "It has no bearing on `d2d` and `peer` copies.",
     .default_value = "pinned",
     .keywords = {"pinned", "pageable"}}};
const Parameter<std::optional<std::int64_t>> peer{
    {.name = "peer",
     .type = ParameterType::Integer,
     .help = "The device that a `peer` copy goes to. Left out, it is the next card, or the first "
             "after the last. `all` gives a case for each other card.",
     .minimum = 0,
     .discovered_from = std::vector<std::string>{"backend", "device"}}};
const Parameter<std::string> link{
    {.name = "link",
     .type = ParameterType::Text,
     .help = "The PCIe link that the device should have, such as `gen5 x16`. `auto` is the most "
             "that the card and the hops above it support, so it passes a card in a poor slot.",
     .default_value = "auto",
     .keywords = {"auto"},
     .role = Role::Incidental}};
const Parameter<std::string> contend{
    {.name = "contend",
     .type = ParameterType::Choice,
     .help = "With `all`, every other device makes the same copies meanwhile, which shows the "
             "links that they share.",
     .default_value = "none",
     .keywords = {"none", "all"}}};
const Parameter<std::optional<Seconds>> watch{
    {.name = "watch",
     .type = ParameterType::Duration,
     .help = "How long to go on copying after the last sample, to measure the links' rates of "
             "errors. Once a PCIe packet is resent, the watch goes on for up to a minute. "
             "Any `timeout` must allow for that.",
     .minimum = 0,
     .maximum = 120,
     .role = Role::Incidental}};
}  // namespace param

Settings settings_of(const Parameters& parameters) {
  const std::string_view direction = parameters[param::direction];
  Settings settings{
      .direction = std::ranges::find(kDirections, direction, &NamedDirection::name)->direction,
      .size = parameters[param::size],
      .pinned = parameters[param::host_memory] == "pinned",
      .contend = parameters[param::contend] == "all",
      .device = parameters[param::device],
      .link = platform::PcieLink::parse(parameters[param::link])};
  settings.peer = parameters[param::peer];
  if (const auto watch = parameters[param::watch]; watch > Seconds(0)) settings.watch = watch;
  return settings;
}

class DeviceCopy final : public devices::DeviceWorkload {
 public:
  DeviceCopy()
      : DeviceWorkload(
            {.name = "device_copy",
             .summary = "Copies to, from, within and between GPUs, against the link's limit",
             .mode = Mode::Looped,
             .manual_time = true,
             .parameters = {param::direction, param::size, param::host_memory, param::backend,
                            param::device, param::peer, param::link, param::contend, param::watch,
                            param::hardware_xids},
             .metrics = devices::with_health(
                 {metric::time, metric::bandwidth, metric::copy_rate, metric::total_bandwidth,
                  metric::link_limit, metric::healthy_share, metric::link_gen, metric::link_width,
                  metric::replays, metric::fabric_errors, metric::watched, metric::replay_rate,
                  metric::replay_limit, metric::fabric_crc_rate})}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = DeviceWorkload::validate(parameters);
    const std::string& link = parameters[param::link];
    if (link != "auto" && !platform::PcieLink::parse(link)) {
      problems.push_back({{"link"},
                          "'" + link + "' is not a PCIe link",
                          "write a generation from 1 to 6 and the lanes, such as 'gen5 x16'"});
    }
    const Json& peer = parameters.json(param::peer);
    if (parameters[param::direction] == "peer" && peer.is_number() &&
        peer == parameters.json(param::device)) {
      problems.push_back({{"peer"},
                          "a device is not its own peer",
                          "name another device, or use 'direction: d2d' for a copy within one"});
    }
    return problems;
  }

  Seconds further_time(const Parameters& parameters) const override {
    return parameters[param::watch].value_or(Seconds(0)) + kLongestWatch;
  }

  std::vector<std::string> discover(std::string_view parameter,
                                    const Parameters& parameters) override {
    if (parameter != "peer") return DeviceWorkload::discover(parameter, parameters);
    const platform::Backend& backend = choose_backend(parameters).backend;
    const platform::Device& source = backend.device(parameters[param::device]);
    require_peer_access(source);
    std::vector<std::string> numbers;
    for (const platform::Device* card : backend.cards()) {
      if (!card->facts().is_on_card_of(source.facts()))
        numbers.push_back(std::to_string(card->facts().index));
    }
    if (numbers.empty()) throw Inapplicable(backend.title + " shows no other GPU to be a peer");
    return numbers;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<CopyLoop>(choose_backend(context.parameters),
                                      settings_of(context.parameters), context);
  }
};

}  // namespace
}  // namespace device_copy

std::unique_ptr<Workload> make_device_copy_workload() {
  return std::make_unique<device_copy::DeviceCopy>();
}

}  // namespace ikbench
