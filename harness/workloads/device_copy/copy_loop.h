#pragma once

#include <ikbench/interface.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/platform/device/backend.h"
#include "harness/workloads/device_copy/copier.h"
#include "harness/workloads/device_copy/link_watch.h"
#include "harness/workloads/device_copy/settings.h"

namespace ikbench::device_copy {

/// Throws Inapplicable if the device is of a kind that has no peers.
void require_peer_access(const platform::Device& device);

/// One case. An iteration is one round of copies, and a sample is queued as a whole.
class CopyLoop final : public Loop {
 public:
  CopyLoop(platform::BackendChoice choice, const Settings& settings, const CaseContext& context);

  void run(benchmark::State& state) override;
  Sample describe_sample(Seconds time) override;
  void start_measuring() override;
  void finish(Result& result) override;

 private:
  void make_copiers(std::uint64_t seed);
  void conclude(Result& result);
  void describe_method(Result& result) const;

  platform::BackendChoice choice_;
  Settings settings_;
  devices::Health health_;
  /// The device under test, then any that contend with it.
  std::vector<Copier> copiers_;
  /// The sum of the contenders' bandwidths in the last sample.
  double others_bandwidth_ = 0;
  /// Of the samples that count.
  std::vector<double> bandwidths_;
  /// From the end of the warm-up.
  std::optional<LinkWatch> links_;
};

}  // namespace ikbench::device_copy
