#include "harness/workloads/serve/serve.h"

#include <fmt/format.h>

#include "harness/formats/row.h"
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

std::vector<ParameterSpec> load_parameters() {
  return {
      {.name = "concurrency",
       .type = ParameterType::Integer,
       .help = "A closed loop: so many requests are kept in flight. With `rate` or `trace` it is a "
               "cap. With none of the three it is 1.",
       .minimum = 1,
       .maximum = kMostConcurrency},
      {.name = "rate",
       .type = ParameterType::Rate,
       .help = "An open loop: requests a second, whether or not earlier ones have ended.",
       .minimum = kLeastRate,
       .maximum = kMostRate},
      {.name = "trace",
       .type = ParameterType::Path,
       .help = "A trace to replay, with its times, lengths and shared prefixes: Mooncake's JSONL, "
               "or a CSV file such as Azure's or BurstGPT's.",
       .role = Role::Incidental},
      {.name = "trace_unit",
       .type = ParameterType::Choice,
       .help = "The unit of a `timestamp` that is a number. Mooncake's are in `ms`, and BurstGPT's "
               "need none.",
       .keywords = {"ms", "s"}},
      {.name = "trace_block",
       .type = ParameterType::Integer,
       .help = "The tokens that each of its `hash_ids` stands for. Mooncake's own have 512.",
       .minimum = 1,
       .maximum = formats::kMostTokens},
      {.name = "trace_speed",
       .type = ParameterType::Number,
       .help = "2 replays the trace twice as fast.",
       .default_value = "1",
       .minimum = 1e-3,
       .maximum = 1e6},
  };
}

void validate_trace(const Parameters& parameters, std::vector<Problem>& problems) {
  if (!formats::is_table(as_text(parameters, "trace")) &&
      (lookup(parameters, "trace_unit").is_null() || lookup(parameters, "trace_block").is_null())) {
    problems.push_back(
        {{"trace"},
         "a JSON trace needs `trace_unit` and `trace_block`, since tools differ in both",
         "for Mooncake's own, add `trace_unit: ms` and `trace_block: 512`"});
  }
  for (const char* name : {"rate", "prompts", "shared_prefix"}) {
    if (lookup(parameters, name).is_null() || lookup(parameters, name) == Json(0)) continue;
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
                  .parameters = declare_parameters(load_parameters()),
                  .metrics = declare_metrics()}) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = validate_shared(parameters);
    if (!lookup(parameters, "trace").is_null()) validate_trace(parameters, problems);
    const double offered = optional_number(parameters, "rate").value_or(0) *
                           optional_number(parameters, "duration").value_or(0);
    if (offered > serving::kMostRequests && lookup(parameters, "requests").is_null()) {
      problems.push_back({{"duration"},
                          "at this `rate`, that is past the limit of 200,000 requests in a case",
                          "shorten it, or lower `rate`"});
    }
    // The default cannot be told from a `poisson` that was written.
    if (lookup(parameters, "rate").is_null() && as_text(parameters, "arrival") != "poisson") {
      problems.push_back({{"arrival"},
                          "`arrival` spaces the requests of a `rate`, and there is none",
                          "add `rate`, or remove `arrival`"});
    }
    return problems;
  }

  Seconds expected_duration(const Parameters& parameters) const override {
    const auto duration = optional_number(parameters, "duration");
    const auto requests = optional_number(parameters, "requests");
    const auto rate = optional_number(parameters, "rate");
    if (!lookup(parameters, "trace").is_null() || (requests && !rate)) return Seconds(0);
    if (!requests) return Seconds(duration.value_or(kUsualDuration.count()));
    return Seconds(std::min(*requests / *rate, duration.value_or(*requests / *rate)));
  }

  /// Every request has a time-out of its own, so this is what they could all add up to.
  Seconds further_time(const Parameters& parameters) const override {
    const double streams = optional_number(parameters, "concurrency").value_or(1);
    const double offered =
        expected_duration(parameters).count() * optional_number(parameters, "rate").value_or(0);
    const double queued = lookup(parameters, "concurrency").is_null() ? 0 : offered;
    const double rounds =
        optional_number(parameters, "requests").value_or(kUsualRounds * streams + queued) / streams;
    return (rounds + 3) * Seconds(as_number(parameters, "request_timeout")) +
           Seconds(kUsualRounds / optional_number(parameters, "rate").value_or(1)) +
           (lookup(parameters, "trace").is_null() ? Seconds(0) : kLongestTrace);
  }

  Readiness readiness() override { return serving::readiness_to_ask(); }

  Result measure(const CaseContext& context) override {
    const Parameters& parameters = context.parameters;
    Pressure pressure{optional_number(parameters, "rate"),
                      count_in(lookup(parameters, "concurrency"))};
    const bool closed = !pressure.rate && lookup(parameters, "trace").is_null();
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
