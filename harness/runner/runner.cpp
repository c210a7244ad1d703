#include "harness/runner/runner.h"

#include <algorithm>
#include <memory>

#include "harness/core/interrupt.h"
#include "harness/runner/case_record.h"
#include "harness/runner/messages.h"
#include "harness/runner/sampler.h"
#include "harness/runner/vetting.h"
#include "harness/runner/worker.h"

namespace ikbench::runner {
namespace {

constexpr Seconds kDefaultTimeout{600};
constexpr Seconds kFixtureFarewell{30};

Seconds timeout_of(const Sampling& sampling, Seconds expected) {
  return sampling.timeout.value_or(kDefaultTimeout + 2 * expected +
                                   sampling.budget.value_or(Seconds(0)) +
                                   sampling.warmup_time.value_or(Seconds(0)));
}

/// A fixture in the worker that keeps it, or the reason that there is none.
struct HeldFixture {
  std::string key;
  std::unique_ptr<Worker> keeper;
  Message made;
  std::optional<CaseEnded> failure;
};

class Runner {
 public:
  Runner(const Plan& plan, const Registry& registry, Journal& journal, const Observer& observer)
      : plan_(plan), registry_(registry), journal_(journal), observer_(observer) {}

  void run() {
    for (std::size_t index = 0; index < plan_.cases.size() && !interrupting_signal(); ++index) {
      observer_.started(index);
      run_case(index);
      const bool last = index + 1 == plan_.cases.size();
      if (last || plan_.cases[index + 1].benchmark != plan_.cases[index].benchmark) {
        worker_.reset();
        drop_fixture();
      }
    }
  }

 private:
  void run_case(std::size_t index) {
    const PlannedCase& planned = plan_.cases[index];
    const Workload& workload = *registry_.find(plan_.benchmarks[planned.benchmark].workload);
    CaseContext context{.parameters = plan_.parameters_of(planned),
                        .seed = journal_.seed_for(index),
                        .warmup_count = planned.sampling.warmup_count,
                        .warmup_time = planned.sampling.warmup_time,
                        .budget = planned.sampling.budget};
    const std::vector<MetricSpec> metrics = workload.metrics(context.parameters);
    Measurement measurement{.seed = context.seed, .started = std::chrono::system_clock::now()};
    try {
      if (planned.status != Status::Ok) throw CaseEnded(planned.status, planned.reason);
      measure(workload, planned.sampling, context, measurement);
      vet(measurement.result, metrics);
      take_error(measurement);
    } catch (const CaseEnded& ended) {
      discard_figures(measurement, ended.status(), ended.what());
    } catch (const std::exception& error) {
      discard_figures(measurement, Status::Error, error.what());
    }
    // An error can leave a driver, or the workload's own state, unfit for the next case.
    if (measurement.status == Status::Error) worker_.reset();
    measurement.ended = std::chrono::system_clock::now();

    const CaseHeading heading{plan_, index, workload.declaration(), metrics};
    Written written;
    try {
      written = record(heading, measurement, "case");
    } catch (const std::invalid_argument& error) {
      measurement.result = {};
      discard_figures(measurement, Status::Error,
                      std::string("its result cannot be recorded: ") + error.what());
      written = record(heading, measurement, "case");
    }
    observer_.finished(written);
  }

  static void take_error(Measurement& measurement) {
    if (!measurement.result.error) return;
    measurement.status = Status::Error;
    measurement.reason = *measurement.result.error;
  }

  static void discard_figures(Measurement& measurement, Status status, const std::string& reason) {
    measurement.status = status;
    measurement.reason = reason;
    measurement.result.metrics.clear();
    measurement.result.children.clear();
    measurement.result.checks.clear();
    measurement.result.name.clear();
  }

  Written record(const CaseHeading& heading, Measurement& measurement, const std::string& role) {
    Value::List children;
    for (Result& child : measurement.result.children) {
      Measurement part{.result = std::move(child),
                       .seed = measurement.seed,
                       .started = measurement.started,
                       .ended = measurement.ended};
      take_error(part);
      const Written written = record(heading, part, "child");
      children.emplace_back(Value::Map{{"name", part.result.name}, {"evidence_id", written.id}});
    }
    return journal_.add(role, draft_case(heading, measurement, std::move(children)));
  }

  void measure(const Workload& workload, const Sampling& sampling, CaseContext& context,
               Measurement& measurement) {
    const Seconds timeout = timeout_of(sampling, workload.expected_duration(context.parameters));
    hold_fixture(workload, context, std::max(timeout, kDefaultTimeout));
    if (!worker_ || !worker_->is_alive()) {
      worker_ = std::make_unique<Worker>([this] {
        if (fixture_) fixture_->keeper->drain_output();
        observer_.waiting();
      });
    }
    worker_->forget_output();
    const Deadline deadline(timeout);
    const bool looped = workload.declaration().mode == Mode::Looped;
    const Message reply =
        worker_->call(request_for(looped ? Step::Prepare : Step::Measure, workload, context),
                      deadline, context.fixture.descriptors);
    if (looped) {
      run_loop(workload.declaration(), sampling, deadline, measurement);
    } else {
      measurement.result = unpack_result(reply.body["result"]);
    }
  }

  void run_loop(const Declaration& declaration, const Sampling& sampling, const Deadline& deadline,
                Measurement& measurement) {
    const auto sample = [&](std::int64_t iterations) {
      Value request = request_for(Step::Sample);
      request.set("iterations", iterations);
      const Value reply = worker_->call(request, deadline).body;
      Timing timing{Seconds(reply["time"].number()), Seconds(reply["wall"].number())};
      for (const auto& [name, value] : reply["metrics"].map())
        timing.metrics[name] = value.number();
      return timing;
    };
    Sampled sampled =
        take_samples({sample, [&] { worker_->call(request_for(Step::StartMeasuring), deadline); },
                      [&] { return deadline.left(); }},
                     sampling, declaration);
    measurement.sampling = Value::Map{{"iterations", sampled.iterations},
                                      {"warmup_samples", sampled.warmup_samples},
                                      {"samples", sampled.metrics.at("time").size()},
                                      {"stopped_by", sampled.stopped_by}};
    measurement.result =
        unpack_result(worker_->call(request_for(Step::Finish), deadline).body["result"]);
    // What finish() says of a metric stands: it may have found the samples invalid.
    for (auto& [name, samples] : sampled.metrics)
      measurement.result.metrics.emplace(name, std::move(samples));
  }

  /// A fixture that could not be made is not tried again for the other cases that share it.
  void hold_fixture(const Workload& workload, CaseContext& context, Seconds timeout) {
    const std::optional<std::string> key = workload.fixture_key(context.parameters);
    if (fixture_ &&
        (fixture_->key != key || (!fixture_->failure && !fixture_->keeper->is_alive()))) {
      drop_fixture();
    }
    if (!key) return;
    if (!fixture_) {
      fixture_ = HeldFixture{*key, std::make_unique<Worker>(observer_.waiting)};
      try {
        fixture_->made = fixture_->keeper->call(request_for(Step::MakeFixture, workload, context),
                                                Deadline(timeout));
      } catch (const CaseEnded& ended) {
        fixture_->failure = ended;
      }
    }
    if (fixture_->failure) throw CaseEnded(*fixture_->failure);
    context.fixture.facts = fixture_->made.body["facts"];
    for (const Descriptor& each : fixture_->made.descriptors)
      context.fixture.descriptors.push_back(each.get());
  }

  /// Lets the fixture's destructor run, so that a server can stop gracefully.
  void drop_fixture() {
    const std::optional<HeldFixture> fixture = std::exchange(fixture_, std::nullopt);
    if (!fixture || !fixture->keeper->is_alive()) return;
    try {
      fixture->keeper->call(request_for(Step::DropFixture), Deadline(kFixtureFarewell));
    } catch (const CaseEnded&) {
      return;  // Its guardian kills what is left.
    }
  }

  const Plan& plan_;
  const Registry& registry_;
  Journal& journal_;
  const Observer& observer_;
  std::optional<HeldFixture> fixture_;
  std::unique_ptr<Worker> worker_;
};

}  // namespace

void run_cases(const Plan& plan, const Registry& registry, Journal& journal,
               const Observer& observer) {
  try {
    Runner(plan, registry, journal, observer).run();
  } catch (const Interrupted&) {
    return;
  }
}

}  // namespace ikbench::runner
