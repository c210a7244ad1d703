#include "harness/cli/cli.h"
#include "harness/workloads/builtin.h"
#include "tests/scripted/scripted.h"

int main(int argc, char** argv) {
  ikbench::Registry registry = ikbench::builtin_workloads();
  registry.add(ikbench::scripted::make_loop(false));
  registry.add(ikbench::scripted::make_loop(true));
  registry.add(ikbench::scripted::make_once(ikbench::Mode::SelfTimed));
  registry.add(ikbench::scripted::make_once(ikbench::Mode::OneShot));
  return ikbench::run_command_line(argc, argv, registry);
}
