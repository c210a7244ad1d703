#include "harness/runner/running_case.h"

#include <algorithm>

#include "harness/base/fields.h"
#include "harness/base/lists.h"
#include "harness/base/text.h"
#include "harness/runner/derived_metrics.h"
#include "harness/runner/messages.h"
#include "harness/runner/validation.h"
#include "harness/types/service.h"

namespace ikbench::runner {
namespace {

constexpr Seconds kDefaultTimeout{600};

Seconds timeout_of(const Sampling& sampling, const Workload& workload,
                   const Parameters& parameters) {
  return sampling.timeout.value_or(kDefaultTimeout + 2 * workload.expected_duration(parameters) +
                                   workload.further_time(parameters) +
                                   sampling.budget.value_or(Seconds(0)) +
                                   sampling.warmup_time.value_or(Seconds(0)));
}

std::vector<MetricSpec> metrics_of(const Plan& plan, const PlannedCase& planned,
                                   const Workload& workload, const Parameters& parameters) {
  std::vector<MetricSpec> metrics =
      with_runner_metrics(workload.metrics(parameters), planned.sampling, parameters.json());
  append(metrics, list_of(plan.benchmarks[planned.benchmark].derived, &Derived::spec));
  return metrics;
}

Timing timing_in(const Json& reply) {
  return {Seconds(as_number(reply, "time")), Seconds(as_number(reply, "wall")),
          decode<Sample>(lookup(reply, "metrics"))};
}

}  // namespace

RunningCase::RunningCase(const Plan& plan, std::size_t place, const Workload& its_workload,
                         std::uint64_t seed)
    : index(place),
      planned(plan.cases[place]),
      workload(its_workload),
      context{.parameters = plan.parameters_of(planned),
              .seed = seed,
              .warmup_count = planned.sampling.warmup_count,
              .warmup_time = planned.sampling.warmup_time,
              .budget = planned.sampling.budget},
      service(lookup(context.parameters.json(), kService)),
      metrics(metrics_of(plan, planned, workload, context.parameters)),
      measurement{.status = planned.status,
                  .reason = planned.reason,
                  .applies = planned.applies,
                  .seed = seed,
                  .started = std::chrono::system_clock::now()},
      derived_(plan.benchmarks[planned.benchmark].derived),
      written_(context.parameters.json()),
      deadline_(timeout_of(planned.sampling, workload, context.parameters)) {}

void RunningCase::enter(Worker& worker, Fixtures& fixtures, std::size_t slot) {
  if (!service.is_null()) {
    has_entered_ = true;
    context.parameters = with_port(written_, fixtures.service().use(service));
    startup_ = fixtures.service().startup();
  }
  context.fixture =
      fixtures.view_for(workload, context, std::max(deadline_.allowed, kDefaultTimeout));
  worker_ = &worker;
  slot_ = slot;
  worker.forget_output();
  restart_timeout();
}

void RunningCase::hear_from(ServiceKeeper& keeper) {
  if (!std::exchange(has_entered_, false)) return;
  const ServiceNews news = keeper.take_news(measurement.status == Status::Error);
  bound_log(news_.log.append(news.log));
  news_.program = news.program;
  if (!news.fault || measurement.reason == *news.fault) return;
  abandon(Status::Error, is_ok() ? *news.fault : measurement.reason + "; " + *news.fault);
}

void RunningCase::record_service() {
  if (news_.program.is_null()) return;
  measurement.result.effective[kService] = news_.program;
  if (!news_.log.empty())
    measurement.result.artifacts.push_back({"service.log", repair_utf8(news_.log), "log"});
}

Message RunningCase::call(Json request, const std::vector<int>& descriptors) {
  request["slot"] = slot_;
  return worker_->call(request, deadline_, descriptors);
}

Result RunningCase::measure() {
  return unpack_result(
      call(request_for(Step::Measure, workload, context), context.fixture.descriptors));
}

void RunningCase::prepare() {
  call(request_for(Step::Prepare, workload, context), context.fixture.descriptors);
}

Json RunningCase::sample_request(std::int64_t iterations) const {
  Json request = request_for(Step::Sample);
  request["iterations"] = iterations;
  if (planned.sampling.together) request["cpu"] = true;
  return request;
}

void RunningCase::before_sample() {
  restart_timeout();
  call(request_for(Step::BeforeSample));
}

void RunningCase::start_sample(std::int64_t iterations) {
  worker_->post(overlay(sample_request(iterations), {{"slot", slot_}, {"bare", true}}));
}

Timing RunningCase::end_sample() {
  restart_timeout();
  return timing_in(worker_->collect(deadline_).body);
}

void RunningCase::after_sample() {
  call(request_for(Step::AfterSample));
}

std::map<std::string, Reading> RunningCase::readings_of(const Timing& timing) const {
  std::map<std::string, Samples> lists;
  timing.add_to(lists);
  Result result{.metrics = {lists.begin(), lists.end()}};
  derive(result, derived_, planned.axes);
  return std::move(result.metrics);
}

LoopDriver RunningCase::loop() {
  const auto sample = [this](std::int64_t iterations) {
    return timing_in(call(sample_request(iterations)).body);
  };
  return {sample, [this] { call(request_for(Step::StartMeasuring)); },
          [this] { return deadline_.left(); }};
}

Result RunningCase::finish(std::map<std::string, Samples> samples) {
  Result result = unpack_result(call(request_for(Step::Finish)));
  // What the workload says of a metric stands: it may have found the samples invalid.
  for (auto& [name, values] : samples) result.metrics.emplace(name, std::move(values));
  return result;
}

void RunningCase::conclude(Result result) {
  measurement.result = std::move(result);
  // Blocks that were pooled have them already.
  for (const Derived& each : derived_) measurement.result.metrics.erase(each.spec.name);
  if (startup_) measurement.result.metrics.emplace(kServiceStartup, Exact{startup_->count()});
  validate_result(measurement.result, metrics);
  derive(measurement.result, derived_, planned.axes);
  if (!measurement.result.error) return;
  measurement.status = Status::Error;
  measurement.reason = *measurement.result.error;
}

void RunningCase::abandon(Status status, const std::string& reason) {
  measurement.status = status;
  measurement.reason = reason;
  measurement.applies = true;
  measurement.result.doubts.clear();
  measurement.result.metrics.clear();
  measurement.result.children.clear();
  measurement.result.checks.clear();
  measurement.result.name.clear();
}

}  // namespace ikbench::runner
