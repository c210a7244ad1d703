#pragma once

// The errors that a GPU's driver announces: NVIDIA's Xids, and amdgpu's lines in the kernel's log.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "harness/os/descriptor.h"
#include "harness/platform/device/device.h"

namespace ikbench::platform {

enum class Blame { Hardware, Software, Either };

struct DriverEvent {
  /// "Xid 79 (the GPU has fallen off the bus)".
  std::string what;
  Blame blame = Blame::Either;
};

/// Those for which NVIDIA's DCGM fails a GPU.
std::set<int> usual_hardware_xids();

/// What a line of the kernel's log says of the GPU at `address`, if anything.
std::optional<DriverEvent> event_in_log(std::string_view line, const std::string& address,
                                        const std::set<int>& hardware_xids);

/// Hears of one GPU's events from its making on: through NVML, or else from the kernel's log.
class EventListener {
 public:
  EventListener(const DeviceFacts& device, std::set<int> hardware_xids);

  /// Those since the last call. It does not wait.
  std::vector<DriverEvent> take();
  /// Why some may have gone unheard, if so.
  const std::optional<std::string>& deafness() const { return deafness_; }

 private:
  std::vector<DriverEvent> take_xids();
  std::vector<DriverEvent> take_from_log();

  std::string address_;
  std::set<int> hardware_xids_;
  Handle xids_;
  Descriptor log_;
  std::string unfinished_line_;
  std::optional<std::string> deafness_;
};

}  // namespace ikbench::platform
