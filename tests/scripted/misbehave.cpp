#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <fstream>
#include <iostream>

#include "tests/scripted/scripted.h"

namespace ikbench::scripted {
namespace {

/// Bounds what a failing test leaves behind.
constexpr unsigned kLongestHang = 100;

void note_own_pid(const Parameters& parameters) {
  if (lookup(parameters.json(), "pid_file").is_null()) return;
  std::ofstream(as_text(parameters.json(), "pid_file"), std::ios::app) << ::getpid() << '\n';
}

/// A grandchild that leaves our session, loses its parent and ignores polite signals.
void start_daemon(const Parameters& parameters) {
  if (::fork() != 0) return;
  ::setsid();
  if (::fork() != 0) ::_exit(0);
  std::signal(SIGTERM, SIG_IGN);
  std::signal(SIGHUP, SIG_IGN);
  note_own_pid(parameters);
  ::sleep(kLongestHang);
  ::_exit(0);
}

}  // namespace

void declare_faults(Declaration& declaration) {
  declaration.parameters.insert(
      declaration.parameters.end(),
      {{.name = "fault",
        .type = ParameterType::Choice,
        .default_value = "none",
        .keywords = {"none", "note", "crash", "exit", "hang", "throw", "skip", "daemon",
                     "daemon_hang", "chatter"}},
       {.name = "at",
        .type = ParameterType::Choice,
        .default_value = "work",
        .keywords = {"discover", "fixture", "prepare", "work", "finish", "destroy"}},
       {.name = "pid_file", .type = ParameterType::Path, .role = Role::Incidental}});
}

void misbehave(const Parameters& parameters, const std::string& moment) {
  const std::string& fault = as_text(parameters.json(), "fault");
  if (fault == "none" || as_text(parameters.json(), "at") != moment) return;
  note_own_pid(parameters);
  if (fault == "throw") throw std::runtime_error("thrown as scripted");
  if (fault == "skip") throw Skip("skipped as scripted");
  if (fault == "exit") ::_exit(0);
  if (fault == "chatter") std::cout << std::string(1 << 20, 'x') << std::flush;
  if (fault == "crash") {
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CORE, &no_core);
    std::fputs("last words\n", stderr);
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (fault.starts_with("daemon")) start_daemon(parameters);
  if (fault.ends_with("hang")) {
    std::signal(SIGTERM, SIG_IGN);
    ::sleep(kLongestHang);
  }
}

}  // namespace ikbench::scripted
