#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/saved_json.h"
#include "harness/os/process/execution.h"
#include "harness/workloads/builtin.h"
#include "harness/workloads/command/output_json.h"
#include "harness/workloads/support/load_trace.h"
#include "harness/workloads/support/program_workload.h"

namespace ikbench {
namespace command {
namespace {

constexpr std::size_t kOutputLimit = 16 << 20;

namespace param {
const Parameter<Json> run{
    {.name = "run",
     .type = ParameterType::Command,
     .help = "The program and its arguments, as a list or as a string to split into words. "
             "It starts in the suite's folder, with no shell, once for each sample.",
     .required = true,
     .role = Role::UnderTest}};
const Parameter<Json> env{
    {.name = "env",
     .type = ParameterType::Environment,
     .help = "Variables to set for the program, on top of those that ikbench was given."}};
const Parameter<Json> metrics{
    {.name = "metrics",
     .type = ParameterType::Structure,
     .help = "Further metrics, from the last JSON that the program prints. Each name takes "
             "the `unit` that it is printed in, `better` (higher, lower or neither) and, if "
             "its key is not its name, a `path` such as `results[0].rate`.",
     .schema = process::own_metrics_schema()}};
}  // namespace param

namespace metric {
const MetricSpec time{"time",
                      unit::kSeconds,
                      Better::Lower,
                      MetricKind::Sampled,
                      "From just before the program is executed until it has exited.",
                      true};
const MetricSpec cpu_time{
    "cpu_time", unit::kSeconds, Better::Lower, MetricKind::Sampled,
    "User plus system time of the program and of the children that it waited for."};
const MetricSpec max_rss{"max_rss",
                         unit::kBytes,
                         Better::Lower,
                         MetricKind::Sampled,
                         "The peak resident memory of the program, or of the largest child that it "
                         "waited for.",
                         true};
}  // namespace metric

Declaration declare() {
  return {.name = "command",
          .summary = "Times any program, and takes further metrics from the JSON that it prints",
          .mode = Mode::Looped,
          .manual_time = true,
          .single_iteration = true,
          .fresh_process = true,
          .parameters = {param::run, param::env, param::metrics},
          .metrics = {metric::time, metric::cpu_time, metric::max_rss}};
}

Json printed_json(const process::Execution& execution, const process::Program& program) {
  const auto refuse = [&](const std::string& fault) {
    return std::runtime_error(fmt::format("'{}' {}", printable(program.name), fault));
  };
  const std::optional<std::string_view> json = find_json(execution.output);
  // At the very start of what was kept, we cannot tell that it began a line.
  if (execution.output_cut && (!json || json->data() == execution.output.data())) {
    throw refuse(fmt::format("printed no complete JSON in the last {} of its output, the limit",
                             format_bytes(kOutputLimit)));
  }
  if (!json) {
    const std::string quote = process::quote_end(execution.output);
    throw refuse(quote.empty()
                     ? "printed nothing, but 'metrics' needs JSON on its stdout"
                     : "printed no complete JSON on lines of its own; its stdout ends: " + quote);
  }
  try {
    return formats::parse_saved_json(*json);
  } catch (const std::runtime_error& error) {
    throw refuse(fmt::format("printed bad JSON: {}", error.what()));
  }
}

class CommandLoop : public process::ProgramLoop {
 public:
  using ProgramLoop::ProgramLoop;

  void run(benchmark::State& state) override {
    while (state.KeepRunning()) {
      const process::Execution execution =
          process::execute(launcher, program, own_metrics.empty() ? 0 : kOutputLimit);
      state.SetIterationTime(execution.report.seconds);
      sample = {{"cpu_time", execution.report.cpu_seconds},
                {"max_rss", static_cast<double>(execution.report.max_rss)}};
      if (own_metrics.empty()) continue;
      const Json json = printed_json(execution, program);
      for (const process::OwnMetric& metric : own_metrics)
        sample[metric.spec.name] = metric.read(json);
    }
  }

 private:
  std::vector<std::string> loaded_code() override { return trace_loads(launcher, program); }
};

class CommandWorkload : public process::ProgramWorkload {
 public:
  CommandWorkload() : ProgramWorkload(declare()) {}

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    const Parameters& given = context.parameters;
    return std::make_unique<CommandLoop>(
        *this, given, process::find_program(given[param::run], given[param::env]));
  }
};

}  // namespace
}  // namespace command

std::unique_ptr<Workload> make_command_workload() {
  return std::make_unique<command::CommandWorkload>();
}

}  // namespace ikbench
