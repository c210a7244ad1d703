#pragma once

#include <ikbench/interface.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <optional>
#include <string>

#include "harness/platform/device/backend.h"
#include "harness/workloads/burn/timeline.h"

namespace ikbench::burn {

/// What one device has done so far.
struct Progress {
  enum class Stage { Preparing, Ready, Burning, Ended };

  Timeline flops;
  Stage stage = Stage::Preparing;
  /// When it last finished anything.
  Clock::time_point latest = Clock::now();
  /// What its Multiplier says of itself.
  Result method;
  double latest_flops = 0;
  std::uint64_t products = 0;
  std::uint64_t errors = 0;
  std::string first_error;
  std::optional<Seconds> first_error_at;
  /// What ended it early.
  std::exception_ptr failure;
};

/// Keeps one device multiplying, from a thread of its own. A driver may never return, so nothing
/// here waits for that thread, and it keeps alive what it uses.
class Burner {
 public:
  /// It starts to prepare at once.
  Burner(const platform::Backend& backend, platform::Device& device, const CaseContext& context,
         Seconds duration);
  Burner(const Burner&) = delete;
  Burner& operator=(const Burner&) = delete;
  ~Burner() { stop(); }

  void start(Clock::time_point at);
  /// It ends after the products that are queued.
  void stop();
  Progress progress() const;

 private:
  struct Shared;
  std::shared_ptr<Shared> shared_;
};

}  // namespace ikbench::burn
