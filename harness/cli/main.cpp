#include "harness/cli/cli.h"
#include "harness/workloads/builtin.h"

int main(int argc, char** argv) {
  return ikbench::run_command_line(argc, argv, ikbench::builtin_workloads());
}
