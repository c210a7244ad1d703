#pragma once

// Workloads that do and report what a suite tells them to, so that tests of the harness depend on
// no real speed.

#include <ikbench/interface.h>

#include <memory>
#include <string>

namespace ikbench::scripted {

/// `loop`; `single`, whose samples are single operations; and `fresh`, which calls them processes.
std::unique_ptr<Workload> make_loop(const std::string& name);
/// `stream`, which is self-timed, and `facts`, which is one-shot.
std::unique_ptr<Workload> make_once(Mode mode);

/// Declares `fault`, `at` and `pid_file`.
void declare_faults(Declaration& declaration);
/// Commits the case's `fault` if `moment` is its `at`.
void misbehave(const Parameters& parameters, const std::string& moment);

}  // namespace ikbench::scripted
