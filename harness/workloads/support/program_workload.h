#pragma once

// What the workloads share that time another program, and have `run`, `env` and `metrics`.

#include <ikbench/interface.h>

#include "harness/os/process/launcher.h"
#include "harness/workloads/support/own_metrics.h"

namespace ikbench::process {

class ProgramWorkload : public Workload {
 public:
  using Workload::Workload;

  std::vector<Problem> validate(const Parameters& parameters) const override;
  std::vector<MetricSpec> metrics(const Parameters& parameters) const override;
  /// Whether the program suits it shows only once it runs.
  std::optional<std::string> why_not_together(const Parameters&) const override { return {}; }
  OwnMetrics own_metrics(const Parameters& parameters) const;

  Launcher launcher;
  ProgramDigests digests;
};

class ProgramLoop : public Loop {
 public:
  ProgramLoop(ProgramWorkload& workload, const Parameters& parameters, Program timed);

  Sample describe_sample(Seconds /*time*/) override { return sample; }
  /// Records which program was measured.
  void finish(Result& result) override;

 protected:
  /// The libraries and modules that the program loads.
  virtual std::vector<std::string> loaded_code() = 0;

  Launcher& launcher;
  const Program program;
  const std::vector<OwnMetric> own_metrics;
  Sample sample;

 private:
  std::optional<std::string> sha256_;
  bool traces_loads_;
};

}  // namespace ikbench::process
