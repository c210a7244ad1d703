#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/platform/device/device.h"

namespace ikbench::platform {

/// A vendor's library and the devices that it shows. A device gets its context, which can take
/// seconds, only when it is first used.
struct Backend {
  std::string key;      ///< As a suite names it: "cuda".
  std::string title;    ///< "CUDA".
  std::string library;  ///< The file that was loaded.
  /// The version of the API that the library offers, where it has one for all devices: "13.0".
  std::optional<std::string> version;
  std::vector<std::unique_ptr<Device>> devices;  ///< Never empty.

  /// Throws Skip if there is no such device.
  Device& device(std::int64_t index) const;
  /// What `all` means: the devices other than a processor's graphics beside a card. Never empty.
  std::vector<Device*> working_devices() const;
  /// The first of those on each card. MIG and AMD's partitions show one card as several devices.
  std::vector<Device*> cards() const;
};

// Each throws Skip if its library is missing or shows no device. A driver that is there and
// broken is an error, so that a sick GPU machine is never taken for one without a GPU.
Backend load_cuda();
Backend load_hip();
/// Every platform's GPUs or, if there are none, every platform's CPU devices.
Backend load_opencl();
Backend load_level_zero();

/// By its key. Throws as those do.
Backend load_backend(std::string_view key);

inline constexpr const char* kAutomaticBackend = "auto";

/// "auto", then each back end's key in the order that "auto" tries them.
std::vector<std::string> backend_names();

struct BackendChoice {
  const Backend& backend;
  bool automatic = false;
  /// Why "auto" took none of those before it: "CUDA: libcuda.so.1 is not installed".
  std::vector<std::string> passed_over;
};

/// Loads each back end at most once.
class Backends {
 public:
  /// `name` is one of backend_names(). Throws Skip, with the reasons, if it has no device.
  BackendChoice choose(std::string_view name);

 private:
  /// Null if it is absent.
  const Backend* load(const std::string& key);

  std::map<std::string, Backend> loaded_;
  std::map<std::string, std::string> absent_;
};

}  // namespace ikbench::platform
