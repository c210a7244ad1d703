#include <stdexcept>

#include "harness/base/diagnostic.h"
#include "harness/cli/cli.h"
#include "harness/cli/earlier_reports.h"
#include "harness/cli/terminal.h"
#include "harness/types/exit_codes.h"
#include "harness/workloads/builtin.h"

int main(int argc, char** argv) {
  ikbench::Registry registry = ikbench::builtin_workloads();
  try {
    registry.add_users_workloads();
  } catch (const std::logic_error& mistake) {
    ikbench::cli::print_error(ikbench::render({.message = mistake.what()}));
    return ikbench::cli::EarlierReports({argv + 1, argv + argc}).withdraw(ikbench::kBadUsage);
  }
  return ikbench::run_command_line(argc, argv, registry);
}
