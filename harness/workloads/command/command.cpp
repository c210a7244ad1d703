#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/saved_json.h"
#include "harness/os/files.h"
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
             "It starts with no shell, once for each sample.",
     .required = true,
     .role = Role::UnderTest}};
const Parameter<Json> env{
    {.name = "env",
     .type = ParameterType::Environment,
     .help = "Variables to set for the program, on top of those that ikbench was given."}};
const Parameter<Json> prepare{{.name = "prepare",
                               .type = ParameterType::Command,
                               .help = "A command to run before each sample, untimed."}};
const Parameter<Json> cleanup{{.name = "cleanup",
                               .type = ParameterType::Command,
                               .help = "A command to run after each sample, untimed."}};
const Parameter<std::optional<std::string>> cwd{
    {.name = "cwd",
     .type = ParameterType::Path,
     .help = "The folder in which those commands start. By default the suite's.",
     .role = Role::UnderTest}};
const Parameter<std::optional<std::string>> input{
    {.name = "stdin",
     .type = ParameterType::Path,
     .help = "A file that the program gets as its standard input, anew for each sample."}};
const Parameter<std::vector<std::string>> exit_codes{
    {.name = "exit_codes",
     .type = ParameterType::TextList,
     .help = "The statuses with which the program may exit. By default only 0.",
     .role = Role::Incidental}};
const Parameter<Json> metrics{
    {.name = "metrics",
     .type = ParameterType::Structure,
     .help = "Further metrics, from the last JSON that the program prints. Each name takes "
             "the `unit` that it is printed in, `better` (higher, lower or neither) and, if "
             "its key is not its name, a `path` such as `results[0].rate`. With `regex`, "
             "the number comes from text on stdout or stderr.",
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
          .summary = "Times any program, and takes further metrics from what it prints",
          .mode = Mode::Looped,
          .manual_time = true,
          .single_iteration = true,
          .fresh_process = true,
          .parameters = {param::run, param::env, param::prepare, param::cleanup, param::cwd,
                         param::input, param::exit_codes, param::metrics},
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

double printed_number(const process::OwnMetric& metric, const process::Execution& execution) {
  for (const std::string* text : {&execution.output, &execution.errors}) {
    if (const auto number = metric.find_in_text(*text)) return *number;
  }
  throw std::runtime_error(fmt::format(
      "the `regex` of the metric {} matches nothing that the program printed{}", metric.spec.name,
      trim(execution.output + execution.errors).empty() ? ", which is nothing"
                                                        : process::last_words(execution)));
}

process::Program program_of(const Parameter<Json>& command, const Parameters& parameters) {
  return process::find_program(parameters[command], parameters[param::env], parameters[param::cwd]);
}

process::Program timed_program(const Parameters& parameters) {
  process::Program program = program_of(param::run, parameters);
  if (!parameters.has(param::input)) return program;
  const std::filesystem::path input = *parameters[param::input];
  // Like the program, it may be named from `cwd`.
  const auto from_cwd =
      program.folder / input.lexically_relative(as_text(parameters[param::run], "folder"));
  program.input = is_there(input) || !is_there(from_cwd) ? input : from_cwd;
  return program;
}

class CommandLoop : public process::ProgramLoop {
 public:
  CommandLoop(process::ProgramWorkload& workload, const Parameters& parameters)
      : ProgramLoop(workload, parameters, timed_program(parameters)), parameters_(parameters) {}

  void before_sample() override { run_step(param::prepare); }
  void after_sample() override { run_step(param::cleanup); }

  void run(benchmark::State& state) override {
    // `prepare` may have made it just now.
    if (parameters_.has(param::input) &&
        (::access(program.input.c_str(), R_OK) != 0 || is_folder(program.input)))
      throw std::runtime_error("`stdin` is no file that can be read: " + printable(program.input));
    const bool reads_text =
        std::ranges::any_of(own_metrics, [](const auto& each) { return each.regex.has_value(); });
    while (state.KeepRunning()) {
      const process::Execution execution = process::attempt(
          launcher, program, own_metrics.empty() ? 0 : kOutputLimit, reads_text ? kOutputLimit : 0);
      if (!is_allowed(execution.report.status))
        throw std::runtime_error(describe_end(program, execution));
      state.SetIterationTime(execution.report.seconds);
      sample = {{metric::cpu_time, execution.report.cpu_seconds},
                {metric::max_rss, static_cast<double>(execution.report.max_rss)}};
      std::optional<Json> json;
      for (const process::OwnMetric& metric : own_metrics) {
        if (!metric.regex && !json) json = printed_json(execution, program);
        sample[metric.spec.name] =
            metric.regex ? printed_number(metric, execution) : metric.read(*json);
      }
    }
  }

 private:
  bool is_allowed(int status) const {
    if (!parameters_.has(param::exit_codes)) return status == 0;
    return WIFEXITED(status) && find_in(as_list(parameters_.json(param::exit_codes)),
                                        Json(std::to_string(WEXITSTATUS(status)))) != nullptr;
  }

  void run_step(const Parameter<Json>& step) {
    try {
      if (parameters_.has(step)) process::execute(launcher, program_of(step, parameters_), 0);
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("`{}` failed: {}", step.name, error.what()));
    }
  }

  std::vector<std::string> loaded_code() override {
    before_sample();
    std::vector<std::string> paths = trace_loads(launcher, program);
    after_sample();
    return paths;
  }

  Parameters parameters_;
};

class CommandWorkload : public process::ProgramWorkload {
 public:
  CommandWorkload() : ProgramWorkload(declare()) {}

  std::vector<Problem> validate(const Parameters& parameters) const override {
    std::vector<Problem> problems = ProgramWorkload::validate(parameters);
    const std::vector<std::string> codes = parameters[param::exit_codes];
    const auto is_status = [](const std::string& code) {
      const auto status = parse_number<std::uint8_t>(code);
      return status && std::to_string(*status) == code;
    };
    if (parameters.has(param::exit_codes) &&
        (codes.empty() || !std::ranges::all_of(codes, is_status)))
      problems.push_back(
          {{"exit_codes"}, "`exit_codes` must be numbers from 0 to 255", "write it as in [0, 1]"});
    return problems;
  }

  std::unique_ptr<Loop> prepare(const CaseContext& context) override {
    return std::make_unique<CommandLoop>(*this, context.parameters);
  }
};

}  // namespace
}  // namespace command

std::unique_ptr<Workload> make_command_workload() {
  return std::make_unique<command::CommandWorkload>();
}

}  // namespace ikbench
