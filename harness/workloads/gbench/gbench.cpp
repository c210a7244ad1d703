#include <benchmark/benchmark.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "harness/base/text.h"
#include "harness/stats/quantile.h"
#include "harness/stats/spread.h"
#include "harness/types/loaded_code.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/gbench/binary.h"
#include "harness/workloads/gbench/parameters.h"
#include "harness/workloads/support/own_metrics.h"
#include "harness/workloads/support/program_problems.h"

namespace ikbench {
namespace gbench {
namespace {

namespace metric {
const MetricSpec time{"time",
                      unit::kSeconds,
                      Better::Lower,
                      MetricKind::Sampled,
                      "The library's real time, or manual time, for one iteration.",
                      true};
const MetricSpec cpu_time{"cpu_time",
                          unit::kSeconds,
                          Better::Lower,
                          MetricKind::Sampled,
                          "The library's CPU time for one iteration.",
                          true};
}  // namespace metric

Declaration declare() {
  return {.name = "gbench",
          .summary = "Runs each benchmark of an existing Google Benchmark binary as a case",
          .mode = Mode::Looped,
          .manual_time = true,
          .single_iteration = true,
          .reports_means = true,
          .fresh_process = true,
          .parameters = {param::run, param::env, param::filter, param::name, param::min_time,
                         param::metrics},
          .metrics = {metric::time, metric::cpu_time}};
}

/// A benchmark that sets its own Repetitions still gives one sample a process: their median.
Sample sample_of(const formats::GbenchBenchmark& benchmark,
                 const std::vector<process::OwnMetric>& own_metrics) {
  std::map<std::string, std::vector<double>> values;
  for (const formats::GbenchRepetition& repetition : benchmark.repetitions) {
    values["time"].push_back(repetition.real_time);
    values["cpu_time"].push_back(repetition.cpu_time);
    Json::object_t members;
    for (const auto& [name, value] : repetition.counters) {
      members.emplace_back(name, std::isnan(value) ? Json() : Json(value));
    }
    const Json counters(std::move(members));
    for (const process::OwnMetric& metric : own_metrics) {
      values[metric.spec.name].push_back(metric.read(counters));
    }
  }
  Sample sample;
  for (auto& [name, each] : values) sample[name] = stats::median(std::move(each));
  return sample;
}

class GbenchLoop : public Loop {
 public:
  GbenchLoop(Binary binary, const Parameters& parameters, std::optional<std::string> sha256,
             std::vector<process::OwnMetric> own_metrics)
      : binary_(std::move(binary)),
        name_(parameters[param::name]),
        min_time_(parameters[param::min_time]),
        sha256_(std::move(sha256)),
        own_metrics_(std::move(own_metrics)),
        traces_loads_(!lookup(parameters.json(), kLoadedCode).is_null()) {}

  void run(benchmark::State& state) override {
    while (state.KeepRunning()) {
      const formats::GbenchBenchmark ran = binary_.run(name_, min_time_);
      if (ran.error) throw std::runtime_error("the benchmark failed: " + quoted(*ran.error));
      if (ran.skipped) throw Skip(quoted(*ran.skipped));
      sample_ = sample_of(ran, own_metrics_);
      if (sample_.at("time") == 0) {
        throw std::runtime_error(
            "the benchmark reported a time of zero: its work is optimised away, or it has "
            "UseManualTime without SetIterationTime");
      }
      state.SetIterationTime(sample_.at("time"));
      sample_.erase("time");
    }
  }

  Sample describe_sample(Seconds /*time*/) override { return sample_; }

  void finish(Result& result) override {
    process::describe_program(binary_.program(), sha256_, result);
    if (traces_loads_) result.effective[kLoadedCode] = binary_.trace_loads(name_);
  }

 private:
  static std::string quoted(const std::string& message) {
    return printable(shorten(message, 1000));
  }

  Binary binary_;
  std::string name_;
  Seconds min_time_;
  std::optional<std::string> sha256_;
  std::vector<process::OwnMetric> own_metrics_;
  bool traces_loads_;
  Sample sample_;
};

class GbenchWorkload : public Workload {
 public:
  GbenchWorkload() : Workload(declare()) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = own_metrics(parameters).problems;
    std::ranges::move(process::program_problems(parameters[param::run], parameters[param::env]),
                      std::back_inserter(problems));
    std::ranges::move(overridden_options(parameters), std::back_inserter(problems));
    return problems;
  }

  std::vector<MetricSpec> metrics(const Parameters& parameters) const override {
    return own_metrics(parameters).after(declaration().metrics);
  }

  std::vector<std::string> discover(std::string_view /*parameter*/,
                                    const Parameters& parameters) override {
    return Binary(launcher_, parameters).list(parameters[param::filter]);
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    Binary binary(launcher_, context.parameters);
    std::optional<std::string> sha256 = digests_.sha256(binary.program().path);
    return std::make_unique<GbenchLoop>(std::move(binary), context.parameters, std::move(sha256),
                                        own_metrics(context.parameters).metrics);
  }

 private:
  process::OwnMetrics own_metrics(const Parameters& parameters) const {
    return process::read_own_metrics(parameters[param::metrics], declaration().metrics);
  }

  process::Launcher launcher_;
  process::ProgramDigests digests_;
};

}  // namespace
}  // namespace gbench

std::unique_ptr<Workload> make_gbench_workload() {
  return std::make_unique<gbench::GbenchWorkload>();
}

}  // namespace ikbench
