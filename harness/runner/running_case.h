#pragma once

#include <ikbench/interface.h>

#include <cstdint>
#include <exception>
#include <vector>

#include "harness/records/case_record.h"
#include "harness/runner/fixtures.h"
#include "harness/runner/sampler.h"
#include "harness/runner/worker.h"
#include "harness/types/plan.h"

namespace ikbench::runner {

/// One case while it is measured: what it is, how it stands, and its side of a worker.
/// The steps throw CaseEnded or Interrupted.
class RunningCase {
 public:
  RunningCase(const Plan& plan, std::size_t place, const Workload& its_workload,
              std::uint64_t seed);

  /// Holds the fixture and the service, and starts the time-out. The steps that follow go to
  /// `worker`, which can hold one loop in each `slot`.
  void enter(Worker& worker, Fixtures& fixtures, std::size_t slot = 0);
  void restart_timeout() { deadline_ = Deadline(deadline_.allowed); }

  /// Takes what the service has printed for the case's record. If it has died, so has the case.
  void hear_from(ServiceKeeper& keeper);
  /// Adds that to the result.
  void record_service();

  /// For a self-timed or one-shot workload.
  Result measure();

  /// For a looped one. finish() adds to `samples` whatever is not sampled.
  void prepare();
  LoopDriver loop();
  /// A sample in parts, so that several cases can take theirs at once: each step of all the cases
  /// comes before the next of any.
  void before_sample();
  void start_sample(std::int64_t iterations);
  Timing end_sample();
  void after_sample();
  /// Sends the steps that follow to another worker, which has prepared this case in the same slot.
  void switch_to(Worker& worker) { worker_ = &worker; }
  /// Those of one sample, with the derived metrics.
  std::map<std::string, Reading> readings_of(const Timing& timing) const;
  Result finish(std::map<std::string, Samples> samples);

  /// Runs the steps unless the case has ended, and ends it if they throw. Says whether it goes on.
  template <typename Steps>
  bool attempt(const Steps& steps) {
    try {
      if (is_ok()) steps();
    } catch (const CaseEnded& ended) {
      abandon(ended.status(), ended.what());
      measurement.applies = ended.applies();
    } catch (const std::exception& error) {
      abandon(Status::Error, error.what());
    }
    return is_ok();
  }

  /// Vets the result, adds the derived metrics, and makes it the case's.
  void conclude(Result result);
  /// Ends the case without figures.
  void abandon(Status status, const std::string& reason);
  bool is_ok() const { return measurement.status == Status::Ok; }

  const std::size_t index;
  const PlannedCase& planned;
  const Workload& workload;
  CaseContext context;
  /// Null if it has none.
  const Json service;
  const std::vector<MetricSpec> metrics;
  records::Measurement measurement;

 private:
  Message call(Json request, const std::vector<int>& descriptors = {});
  Json sample_request(std::int64_t iterations) const;

  const std::vector<Derived>& derived_;

  /// Before the service's port is put in.
  const Json written_;
  ServiceNews news_;
  std::optional<Seconds> startup_;
  bool has_entered_ = false;
  Worker* worker_ = nullptr;
  std::size_t slot_ = 0;
  Deadline deadline_;
};

}  // namespace ikbench::runner
