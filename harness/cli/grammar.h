#pragma once

// The commands' options and help.

#include <functional>
#include <string>
#include <vector>

#include "harness/cli/commands.h"

namespace CLI {
class App;
}

namespace ikbench::cli {

struct Command {
  const CLI::App* parser = nullptr;
  /// Call it if `parser` has parsed. Gives the exit code.
  std::function<int()> run;
};

std::vector<Command> add_commands(CLI::App& app, const std::vector<std::string>& arguments,
                                  const Registry& registry);
/// The part of those that stands under `ikbench evidence`.
std::vector<Command> add_evidence_commands(CLI::App& app,
                                           const std::vector<std::string>& arguments);
/// `fleet` and `history`.
std::vector<Command> add_fleet_commands(CLI::App& app, const std::vector<std::string>& arguments,
                                        const Registry& registry);
/// Commands for the installation's own use, which the help leaves out.
std::vector<Command> add_self_description(CLI::App& app, const std::vector<std::string>& arguments,
                                          const Registry& registry);
void add_slurm_options(CLI::App& run, SlurmOptions& options);

}  // namespace ikbench::cli
