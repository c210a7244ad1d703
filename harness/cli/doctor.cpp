#include "harness/app/doctor.h"
#include "harness/base/json.h"
#include "harness/cli/shared_options.h"
#include "harness/cli/terminal.h"
#include "harness/doctor/text_report.h"
#include "harness/types/exit_codes.h"

namespace ikbench::cli {
namespace {

constexpr const char* kDoctorExamples = R"(Examples:
  ikbench doctor
  ikbench doctor --pid 4242     which libraries has this server really loaded?

It is offline and changes nothing. It exits 1 if it finds a device that cannot be used.)";

}  // namespace

Command add_doctor(CLI::App& parser, const Invocation& invocation) {
  CLI::App& command =
      *parser.add_subcommand("doctor", "Describe this machine, and what is wrong with it")
           ->footer(kDoctorExamples);
  auto options = std::make_shared<app::DoctorOptions>();
  add_option(command, "--pid", options->pid, "PID",
             "Show this process's libraries, packages and variables");
  add_option(command, "--timeout", options->timeout, "TIME", "For each probe (default: 20s)");
  const CLI::Option* json = command.add_flag("--json")->description("Print JSON");
  return {&command, [=, &invocation] {
            const Json report = app::examine_machine(*options, invocation.registry);
            print_output(!json->empty() ? indented_json(report) : doctor::text_report(report));
            return as_bool(report, "healthy") ? 0 : kFoundFault;
          }};
}

}  // namespace ikbench::cli
