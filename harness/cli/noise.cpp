#include "harness/app/noise.h"
#include "harness/cli/console_observer.h"
#include "harness/cli/shared_options.h"
#include "reporters/noise.h"

namespace ikbench::cli {
namespace {

constexpr const char* kNoiseExamples = R"(Examples:
  ikbench noise my-suite.yaml
  ikbench noise memory --filter op:copy --rounds 20 --json)";

}  // namespace

Command add_noise(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser
           .add_subcommand("noise",
                           "Compare each case with itself, to see what tolerance can be gated")
           ->footer(kNoiseExamples);
  auto options = add_store_options<app::NoiseOptions>(command, invocation);
  add_selection(command, options->selection);
  add_option(command, "--rounds", options->rounds, "N",
             "Separate runs of each case, 3 to 100 (default: 10)")
      ->check(CLI::Range(3, 100));
  const CLI::Option* json = command.add_flag("--json")->description("Print JSON");
  return {&command, [=, &invocation] {
            ConsoleObserver observer;
            const auto [run, rows, exit_code] =
                app::measure_noise(*options, invocation.registry, observer);
            const auto render = !json->empty() ? reporters::noise_json : reporters::noise_console;
            if (run.outcome != Outcome::Interrupted)
              print_output(render(rows, run, options->rounds));
            return exit_code;
          }};
}

}  // namespace ikbench::cli
