#include <fmt/format.h>

#include "harness/formats/row.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/serve/level_notes.h"
#include "harness/workloads/serve/metrics.h"
#include "harness/workloads/serve/parameters.h"
#include "harness/workloads/serve/session.h"
#include "harness/workloads/serve/shortfalls.h"
#include "harness/workloads/support/server_parameters.h"

namespace ikbench {
namespace serve {
namespace {

/// Requests that share a batch count as one, and an interval needs several of them.
constexpr std::size_t kUsualRounds = 10;
constexpr Seconds kUsualDuration{5};
/// How long the parent takes a trace to be, since it may not read one.
constexpr Seconds kLongestTrace{24 * 3600};

void validate_trace(const Parameters& parameters, std::vector<Problem>& problems) {
  if (!formats::is_table(*parameters[param::trace]) &&
      (!parameters.has(param::trace_unit) || !parameters.has(param::trace_block))) {
    problems.push_back(
        {{"trace"},
         "a JSON trace needs `trace_unit` and `trace_block`, since tools differ in both",
         "for Mooncake's own, add `trace_unit: ms` and `trace_block: 512`"});
  }
  for (const ParameterSpec& spec :
       std::vector<ParameterSpec>{param::rate, param::prompts, param::shared_prefix}) {
    if (!parameters.has(spec) || parameters.json(spec) == 0) continue;
    const std::string& name = spec.name;
    problems.push_back({{name},
                        fmt::format("`{}` cannot go with `trace`, which sets that itself", name),
                        "remove one of them"});
  }
}

class Serve final : public Workload {
 public:
  Serve()
      : Workload({.name = "serve",
                  .summary = "An LLM server's latency and throughput under one load",
                  .mode = Mode::SelfTimed,
                  .measures_server = true,
                  .record_kind = "serve_benchmark",
                  .parameters = declare_parameters({param::concurrency, param::rate, param::trace,
                                                    param::trace_unit, param::trace_block,
                                                    param::trace_speed}),
                  .metrics = declare_metrics()}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = validate_shared(parameters);
    if (parameters.has(param::trace)) validate_trace(parameters, problems);
    const double offered = parameters[param::rate].value_or(0) *
                           parameters[param::duration].value_or(Seconds(0)).count();
    if (offered > serving::kMostRequests && !parameters.has(param::requests)) {
      problems.push_back({{"duration"},
                          "at this `rate`, that is past the limit of 200,000 requests in a case",
                          "shorten it, or lower `rate`"});
    }
    // The default cannot be told from a `poisson` that was written.
    if (!parameters.has(param::rate) && parameters[param::arrival] != "poisson") {
      problems.push_back({{"arrival"},
                          "`arrival` spaces the requests of a `rate`, and there is none",
                          "add `rate`, or remove `arrival`"});
    }
    return problems;
  }

  Seconds expected_duration(const Parameters& parameters) const override {
    const auto duration = parameters[param::duration];
    const std::optional<double> requests = parameters[param::requests];
    const auto rate = parameters[param::rate];
    if (parameters.has(param::trace) || (requests && !rate)) return Seconds(0);
    if (!requests) return duration.value_or(kUsualDuration);
    return std::min(Seconds(*requests / *rate), duration.value_or(Seconds::max()));
  }

  /// Every request has a time-out of its own, so this is what they could all add up to.
  Seconds further_time(const Parameters& parameters) const override {
    const auto streams = static_cast<double>(parameters[param::concurrency].value_or(1));
    const std::optional<double> requests = parameters[param::requests];
    const double offered =
        expected_duration(parameters).count() * parameters[param::rate].value_or(0);
    const double queued = parameters.has(param::concurrency) ? offered : 0;
    const double rounds = requests.value_or(kUsualRounds * streams + queued) / streams;
    return (rounds + 3) * parameters[param::request_timeout] +
           Seconds(kUsualRounds / parameters[param::rate].value_or(1)) +
           (parameters.has(param::trace) ? kLongestTrace : Seconds(0));
  }

  Readiness readiness() override { return serving::readiness_to_ask(); }

  Result measure(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    Pressure pressure{parameters[param::rate], parameters[param::concurrency]};
    const bool closed = !pressure.rate && !parameters.has(param::trace);
    if (closed && !pressure.concurrency) pressure.concurrency = 1;
    Session session(context);
    const serving::Load load = session.plan(
        pressure, {kUsualRounds * (closed ? *pressure.concurrency : 1), kUsualDuration},
        context.budget);
    session.open(load);
    const Level level = session.run(load);
    Result result = session.describe(level);
    doubt_early_end(level, parameters, result);
    if (!session.allows_failures_of(level)) {
      result.error = describe_failures(level);
      std::erase(result.findings, *result.error);
    }
    if (closed && level.report.peak_concurrency < *pressure.concurrency) {
      result.error = fmt::format("only {} requests were ever in flight, not {}; send more",
                                 level.report.peak_concurrency, *pressure.concurrency);
    }
    return result;
  }
};

}  // namespace
}  // namespace serve

std::unique_ptr<Workload> make_serve_workload() {
  return std::make_unique<serve::Serve>();
}

}  // namespace ikbench
