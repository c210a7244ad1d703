#include "harness/platform/device/driver_events.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <map>

#include "harness/base/text.h"
#include "harness/os/system_files.h"
#include "harness/platform/device/nvml.h"
#include "harness/platform/device/nvml_library.h"

namespace ikbench::platform {
namespace {

/// A storm of events must not keep a case from going on. The rest wait for the next call.
constexpr int kMostEventsAtOnce = 10'000;

struct KnownEvent {
  const char* meaning;
  Blame blame;
};

/// The hardware's are those of DCGM's health watch, and the software's those that NVIDIA's
/// Kubernetes device plugin ignores.
const std::map<int, KnownEvent> kKnownXids{
    {13, {"a kernel's exception", Blame::Software}},
    {31, {"a page fault", Blame::Software}},
    {43, {"a program's fault stopped its work", Blame::Software}},
    {45, {"work was cleaned up after a program ended", Blame::Software}},
    {48, {"a double-bit ECC error", Blame::Hardware}},
    {63, {"a row of memory awaits remapping", Blame::Either}},
    {64, {"a row of memory could not be remapped", Blame::Hardware}},
    {68, {"a video decoder's exception", Blame::Software}},
    {74, {"an NVLink error", Blame::Hardware}},
    {79, {"the GPU has fallen off the bus", Blame::Hardware}},
    {92, {"many single-bit ECC errors", Blame::Either}},
    {94, {"an ECC error that was contained", Blame::Either}},
    {95, {"an ECC error that was not contained", Blame::Hardware}},
    {109, {"a context switch timed out", Blame::Software}},
    {119, {"the GSP firmware did not answer", Blame::Hardware}},
    {120, {"a GSP firmware error", Blame::Hardware}},
    {140, {"an ECC error that was not recovered", Blame::Hardware}},
};

/// By words of the line. A reset follows a program that hangs as well as a sick GPU.
constexpr std::pair<const char*, KnownEvent> kLoggedEvents[] = {
    {"uncorrectable hardware error", {"an uncorrectable hardware error", Blame::Hardware}},
    {"lost from bus", {"the GPU's loss from the bus", Blame::Hardware}},
    {"fallen off the bus", {"the GPU's loss from the bus", Blame::Hardware}},
    {"page fault (", {"a page fault", Blame::Software}},
    {"timeout, signaled seq", {"a queue that timed out", Blame::Either}},
    {"GPU reset begin", {"a reset of the GPU", Blame::Either}},
};

DriverEvent event_of(int xid, const std::set<int>& hardware_xids) {
  DriverEvent event{fmt::format("Xid {}", xid)};
  if (const auto known = kKnownXids.find(xid); known != kKnownXids.end()) {
    event.what += fmt::format(" ({})", known->second.meaning);
    if (known->second.blame == Blame::Software) event.blame = Blame::Software;
  }
  if (hardware_xids.contains(xid)) event.blame = Blame::Hardware;
  return event;
}

}  // namespace

std::set<int> usual_hardware_xids() {
  std::set<int> xids;
  for (const auto& [xid, known] : kKnownXids) {
    if (known.blame == Blame::Hardware) xids.insert(xid);
  }
  return xids;
}

std::optional<DriverEvent> event_in_log(std::string_view line, const std::string& address,
                                        const std::set<int>& hardware_xids) {
  // NVIDIA's driver leaves out the PCI function.
  const std::string lead = fmt::format("Xid (PCI:{}): ", address.substr(0, address.rfind('.')));
  if (const std::size_t at = line.find(lead); at != line.npos) {
    const auto xid = parse_number<int>(line.substr(at + lead.size()), false);
    return xid ? std::optional(event_of(*xid, hardware_xids)) : std::nullopt;
  }
  // amdgpu follows each new error with a running total.
  if (!contains(line, " " + address + ": ") || contains(line, " in total ")) return std::nullopt;
  for (const auto& [words, known] : kLoggedEvents) {
    if (contains(line, words)) return DriverEvent{known.meaning, known.blame};
  }
  return std::nullopt;
}

EventListener::EventListener(const DeviceFacts& device, std::set<int> hardware_xids)
    : address_(device.pci_address.value_or("")), hardware_xids_(std::move(hardware_xids)) {
  if (address_.empty() || device.pci_id.starts_with("8086:")) {
    deafness_ = "only NVIDIA's and AMD's cards announce such errors";
    return;
  }
  if (!device.pci_id.starts_with("1002:")) xids_ = NvmlDevice(address_).listen_for_xids();
  if (xids_) return;
  log_ = Descriptor(::open(system_path("/dev/kmsg").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (log_ && ::lseek(log_.get(), 0, SEEK_END) >= 0) return;
  deafness_ = fmt::format(
      "the driver sends no events, and /dev/kmsg cannot be read ({}), which may take CAP_SYSLOG",
      std::strerror(errno));
  log_.close();
}

std::vector<DriverEvent> EventListener::take() {
  return xids_ ? take_xids() : log_ ? take_from_log() : std::vector<DriverEvent>();
}

std::vector<DriverEvent> EventListener::take_xids() {
  const auto& api = std::get<nvml::Api>(nvml::library());
  std::vector<DriverEvent> events;
  for (int count = 0; count < kMostEventsAtOnce; ++count) {
    nvml::Event event;
    const auto status = api.wait_for_event.if_present(xids_.get(), &event, 0);
    if (status == nvml::kTimeout) break;
    if (auto failure = nvml::describe(api, decltype(api.wait_for_event)::kName, status)) {
      if (status == nvml::kGpuIsLost) events.push_back({"that the GPU is lost", Blame::Hardware});
      deafness_ = std::move(failure);
      xids_.reset();
      break;
    }
    if (event.type == nvml::kXidEvent)
      events.push_back(event_of(static_cast<int>(event.xid), hardware_xids_));
  }
  return events;
}

std::vector<DriverEvent> EventListener::take_from_log() {
  std::vector<DriverEvent> events;
  std::array<char, 8192> record;
  for (int count = 0; count < kMostEventsAtOnce; ++count) {
    const ssize_t size = ::read(log_.get(), record.data(), record.size());
    if (size < 0 && errno == EPIPE) {
      deafness_ = "the kernel's log overflowed before it was read";
      continue;
    }
    if (size <= 0) break;
    std::vector<std::string> lines =
        split(unfinished_line_.append(record.data(), static_cast<std::size_t>(size)), '\n');
    unfinished_line_ = lines.back();
    lines.pop_back();
    for (const std::string& line : lines) {
      if (auto event = event_in_log(line, address_, hardware_xids_))
        events.push_back(std::move(*event));
    }
  }
  return events;
}

}  // namespace ikbench::platform
