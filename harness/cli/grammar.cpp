#include "harness/cli/grammar.h"

#include <CLI/CLI.hpp>
#include <memory>

#include "harness/cli/commands.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/shipped.h"

namespace ikbench::cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  ikbench doctor                          see what this machine has, and what can run on it
  ikbench run quick                       check that this machine is healthy
  ikbench run pcie                        hold each GPU's copies to its link's limit
  ikbench init --model models/qwen3-8b    write a suite for a model
  ikbench list my-suite.yaml              validate a suite, and see its cases
  ikbench noise my-suite.yaml             see what tolerance this machine can gate at
  ikbench workloads memory                see a workload's parameters and metrics

`ikbench COMMAND --help` has each command's options.)";

constexpr const char* kRunExamples = R"(Examples:
  ikbench run pcie --set floor=75% --filter size:256MiB
  ikbench run memory --report json=memory.json --label node=n17
  ikbench run quick --report json=- | jq -r .verdict
  ikbench run nightly.yaml --baseline last:10 --report junit=report.xml
  ikbench run qualify --slurm --partition gpu --report html=fleet.html

Exit codes, of which the first that applies is given:
  2         bad usage, suite or output path; nothing ran
  130, 143  interrupted; finished cases are kept
  1         a gate or a check failed
  4         a case ended in error, or evidence could not be written
  3         a gate is UNPROVEN or NOT RUN, or no case ran
  0         everything passed)";

constexpr const char* kListExamples = R"(Examples:
  ikbench list pcie
  ikbench list memory --filter op:copy)";

constexpr const char* kReportExamples = R"(Examples:
  ikbench report
  ikbench report 3fa9c1 --report markdown=-

A REF is a run's id or its first 6 digits, `latest`, a baseline's name, or a path.
The exit code is the run's.)";

constexpr const char* kCompareExamples = R"(Examples:
  ikbench compare release latest
  ikbench compare last:10 latest --metric bandwidth --tolerance 5%
  ikbench compare old.json new.json --noise 4%     two files from --benchmark_out

The exit codes are those of `ikbench run`.)";

constexpr const char* kBaselineExamples = R"(Examples:
  ikbench baseline set release last:10
  ikbench baseline list
  ikbench run nightly.yaml --baseline release)";

constexpr const char* kNoiseExamples = R"(Examples:
  ikbench noise my-suite.yaml
  ikbench noise memory --filter op:copy --rounds 20 --json)";

constexpr const char* kInitExamples = R"(Examples:
  ikbench init                                a starter suite
  ikbench init --model models/qwen3-8b        starts a server for it: vLLM, or llama.cpp for GGUF
  ikbench init qwen.yaml --model models/qwen3-8b --url http://localhost:8000 --devices 2
  ikbench init h100.yaml --from-run latest    a config that holds other machines to this one

It never overwrites a file.)";

constexpr const char* kDoctorExamples = R"(Examples:
  ikbench doctor
  ikbench doctor --pid 4242     which libraries has this server really loaded?

It is offline and changes nothing. It exits 1 if it finds a device that cannot be used.)";

constexpr const char* kWorkloadsExamples = R"(Examples:
  ikbench workloads
  ikbench workloads device_copy
  ikbench workloads --schema > suite.v1.json)";

void add_selection(CLI::App& command, Selection& selection) {
  command.add_option("SUITE", selection.suites, "Suite files, or the names of ikbench's own")
      ->required()
      ->option_text("...");
  command.add_option("--filter", selection.filter, "Only the cases whose ids hold a match")
      ->option_text("REGEX");
  add_repeatable(command, "--tag", selection.tags, "TAG",
                 "Only the benchmarks with any of these tags");
  add_repeatable(command, "--config", selection.configs, "FILE",
                 "Variables and gates for a machine or a model");
  add_repeatable(command, "--set", selection.assignments, "NAME=VALUE",
                 "Set a variable; '[a,b]' is a list");
  command.callback([&selection] {
    for (std::string& suite : selection.suites) suite = path_for("suite", suite);
    for (std::string& config : selection.configs) config = path_for("config", config);
  });
}

class Grammar {
 public:
  Grammar(CLI::App& app, const std::vector<std::string>& arguments, const Registry& registry)
      : app_(app), arguments_(arguments), registry_(registry) {}

  Command add_run() {
    CLI::App& command =
        add("run", "Measure suites, record evidence and judge their gates", kRunExamples);
    auto options = add_store_options<RunOptions>(command, arguments_);
    add_selection(command, options->selection);
    add_repeatable(command, "--label", options->labels, "NAME=VALUE",
                   "Keep a label in the run's records");
    add_repeatable(command, "--baseline", options->baselines, "REF",
                   "For regression gates: a run, last:N, a baseline's name or an exported folder");
    add_reports(command, options->reports);
    command.add_option("--export", options->export_to, "Also copy the run's records to a folder")
        ->option_text("FOLDER");
    command.add_flag("--resume", options->resume,
                     "Finish a run of these suites that was stopped, keeping its finished cases");
    add_allow_unproven(command, options->allow_unproven);
    add_slurm_options(command, options->slurm);
    return {&command, [options, &registry = registry_] {
              return (options->slurm.is_on ? run_on_slurm : run)(*options, registry);
            }};
  }

  Command add_list() {
    CLI::App& command =
        add("list", "Validate suites and print their case ids; measures nothing", kListExamples);
    auto selection = std::make_shared<Selection>();
    add_selection(command, *selection);
    return {&command, [selection, &registry = registry_] { return list(*selection, registry); }};
  }

  Command add_workloads() {
    CLI::App& command = add("workloads", "Describe the workloads, their parameters and metrics",
                            kWorkloadsExamples);
    auto options = std::make_shared<WorkloadsOptions>();
    auto* name =
        command.add_option("NAME", options->name, "One workload, in full")->option_text(" ");
    auto* schema = command.add_flag("--schema", options->schema, "Print the JSON Schema of suites")
                       ->excludes(name);
    command.add_flag("--markdown", options->markdown, "Print the reference page")
        ->excludes(name)
        ->excludes(schema);
    return {&command, [options, &registry = registry_] { return workloads(*options, registry); }};
  }

  Command add_report() {
    CLI::App& command = add("report", "Report a stored run again", kReportExamples);
    auto options = add_store_options<ReportOptions>(command, arguments_);
    command.add_option("REF", options->run, "The run (default: latest)")->option_text(" ");
    add_reports(command, options->reports);
    return {&command, [options, &registry = registry_] { return report(*options, registry); }};
  }

  Command add_compare() {
    CLI::App& command = add("compare", "Judge a stored run against a baseline", kCompareExamples);
    auto options = add_store_options<CompareOptions>(command, arguments_);
    command.add_option("BASE", options->baseline, "The baseline")->required()->option_text(" ");
    command.add_option("NEW", options->candidate, "The run to judge")->required()->option_text(" ");
    add_repeatable(command, "--metric", options->metrics, "NAME",
                   "What to gate (default: the run's regression gates, or each main metric)");
    command
        .add_option("--tolerance", options->tolerance,
                    "How much worse it may be (default: the gates', or 3%)")
        ->option_text("SHARE");
    command.add_option("--noise", options->noise, "How far two runs of the same code differ")
        ->option_text("SHARE");
    add_reports(command, options->reports);
    add_allow_unproven(command, options->allow_unproven);
    return {&command, [options, &registry = registry_] { return compare(*options, registry); }};
  }

  Command add_baseline() {
    CLI::App& command =
        add("baseline", "Name sets of runs, to use as baselines", kBaselineExamples);
    command.require_subcommand(1)->fallthrough();
    auto options = add_store_options<BaselineOptions>(command, arguments_);
    CLI::App* set = command.add_subcommand("set", "Give runs a name, or move the name to them");
    set->add_option("NAME", options->name, "The baseline's name")->required()->option_text(" ");
    set->add_option("REF", options->runs, "Runs, last:N or exported folders")
        ->required()
        ->option_text("...");
    command.add_subcommand("list", "Show the named baselines");
    command.fallthrough(false);
    return {&command,
            [options, set] { return (set->parsed() ? set_baseline : list_baselines)(*options); }};
  }

  Command add_noise() {
    CLI::App& command =
        add("noise", "Compare each case with itself, to see what tolerance can be gated",
            kNoiseExamples);
    auto options = add_store_options<NoiseOptions>(command, arguments_);
    add_selection(command, options->selection);
    command
        .add_option("--rounds", options->rounds,
                    "Separate runs of each case, 3 to 100 (default: 10)")
        ->check(CLI::Range(3, 100))
        ->option_text("N");
    command.add_flag("--json", options->json, "Print JSON");
    return {&command, [options, &registry = registry_] { return noise(*options, registry); }};
  }

  Command add_init() {
    CLI::App& command =
        add("init", "Write a starter suite, a model's suite, or a machine's config", kInitExamples);
    auto options = add_store_options<InitOptions>(command, arguments_);
    command.add_option("FILE", options->file, "Where (default: ikbench.yaml), or - for stdout")
        ->option_text(" ");
    command.add_option("--model", options->model, "A folder of safetensors, or a GGUF file")
        ->option_text("PATH");
    auto* url = command.add_option("--url", options->url, "A server that is already running")
                    ->option_text("URL");
    command
        .add_option("--served-model", options->served_model,
                    "Which of its models, if it has several")
        ->option_text("NAME")
        ->needs(url);
    command
        .add_option("--devices", options->devices,
                    "The GPUs that each hold a share of every layer; 0 for the CPU\n(default: 1 if "
                    "there is a GPU)")
        ->check(CLI::Range(0, 1024))
        ->option_text("N");
    auto* from_run = command
                         .add_option("--from-run", options->from_run,
                                     "Write a config of limits from a good machine's run")
                         ->option_text("REF");
    for (const char* other : {"--model", "--url", "--devices"}) from_run->excludes(other);
    command
        .add_option("--tolerance", options->tolerance,
                    "How far beyond its figures they lie (default: 10%)")
        ->option_text("SHARE")
        ->needs(from_run);
    return {&command, [options, &registry = registry_] { return init(*options, registry); }};
  }

  Command add_doctor() {
    CLI::App& command =
        add("doctor", "Describe this machine, and what is wrong with it", kDoctorExamples);
    auto options = std::make_shared<DoctorOptions>();
    command
        .add_option("--pid", options->pid, "Show this process's libraries, packages and variables")
        ->option_text("PID");
    command.add_option("--timeout", options->timeout, "For each probe (default: 20s)")
        ->option_text("TIME");
    command.add_flag("--json", options->json, "Print JSON");
    return {&command, [options, &registry = registry_] { return diagnose(*options, registry); }};
  }

 private:
  CLI::App& add(const char* name, const char* summary, const char* examples) {
    return *app_.add_subcommand(name, summary)->footer(examples);
  }

  CLI::App& app_;
  const std::vector<std::string>& arguments_;
  const Registry& registry_;
};

}  // namespace

std::vector<Command> add_commands(CLI::App& app, const std::vector<std::string>& arguments,
                                  const Registry& registry) {
  app.require_subcommand(0, 1);
  Grammar grammar(app, arguments, registry);
  std::vector<Command> commands{
      grammar.add_run(),    grammar.add_list(),    grammar.add_workloads(),
      grammar.add_report(), grammar.add_compare(), grammar.add_baseline(),
      grammar.add_noise(),  grammar.add_init(),    grammar.add_doctor()};
  for (const auto& more :
       {add_evidence_commands(app, arguments), add_fleet_commands(app, arguments, registry),
        add_self_description(app, arguments, registry)})
    commands.insert(commands.end(), more.begin(), more.end());
  app.footer(kExamples);
  return commands;
}

}  // namespace ikbench::cli
