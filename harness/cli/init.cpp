#include "harness/app/init.h"
#include <fmt/format.h>
#include "harness/base/text.h"
#include "harness/cli/console_observer.h"
#include "harness/cli/shared_options.h"

namespace ikbench::cli {
namespace {

constexpr const char* kInitExamples = R"(Examples:
  ikbench init                                a starter suite
  ikbench init --model models/qwen3-8b        starts a server for it: vLLM, or llama.cpp for GGUF
  ikbench init qwen.yaml --model models/qwen3-8b --url http://localhost:8000 --devices 2
  ikbench init h100.yaml --from-run latest    a config that holds other machines to this one

It never overwrites a file.)";

int write_suite(const app::InitOptions& options, const Registry& registry) {
  ConsoleObserver observer;
  const std::string text = app::init(options, registry, observer);
  print_output(options.file == "-"
                   ? text
                   : fmt::format("Wrote {0}. Run it with: ikbench run {1}{0}\n",
                                 printable(options.file),
                                 options.from_run ? "SUITE [that run's options] --config " : ""));
  return 0;
}

}  // namespace

Command add_init(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser
           .add_subcommand("init", "Write a starter suite, a model's suite, or a machine's config")
           ->footer(kInitExamples);
  auto options = add_store_options<app::InitOptions>(command, invocation);
  command.add_option("FILE", options->file, "Where (default: ikbench.yaml), or - for stdout")
      ->option_text(" ");
  command.add_option("--model", options->model, "A folder of safetensors, or a GGUF file")
      ->option_text("PATH");
  auto* url = command.add_option("--url", options->url, "A server that is already running")
                  ->option_text("URL");
  command
      .add_option("--served-model", options->served_model, "Which of its models, if it has several")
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
  return {&command, [=, &invocation] { return write_suite(*options, invocation.registry); }};
}

}  // namespace ikbench::cli
