#include "harness/cli/cli.h"
#include "harness/workloads/builtin.h"
#include "tests/scripted/scripted.h"

int main(int argc, char** argv) {
  ikbench::Registry registry = ikbench::builtin_workloads();
  for (const char* name : {"loop", "single", "fresh"})
    registry.add(ikbench::scripted::make_loop(name));
  registry.add(ikbench::scripted::make_once(ikbench::Mode::SelfTimed));
  registry.add(ikbench::scripted::make_once(ikbench::Mode::OneShot));
  return ikbench::run_command_line(argc, argv, registry);
}
