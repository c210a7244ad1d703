#pragma once

#include <sys/types.h>

#include "harness/os/descriptor.h"
#include "harness/os/process/launch_protocol.h"
#include "harness/os/process/program.h"

namespace ikbench::process {

/// Starts programs from a small process of its own: a fresh start of our binary.
///
/// Linux counts a process's memory from before exec towards its peak, so a program that we forked
/// ourselves would seem at least as large as we are. The launcher also has nothing to do but wait,
/// so reading the output never delays the end time.
class Launcher {
 public:
  Launcher() = default;
  Launcher(const Launcher&) = delete;
  Launcher& operator=(const Launcher&) = delete;
  ~Launcher() { stop(); }

  /// Starts the program with these as its standard output and error.
  void start(const Program& program, const LaunchMessage::Streams& streams);
  /// Becomes readable when the program has ended.
  int end_descriptor() const { return socket_.get(); }
  LaunchReport wait();

 private:
  void spawn();
  void stop();
  [[noreturn]] void give_up();

  pid_t process_ = 0;
  Descriptor socket_;
  /// Between start() and wait().
  bool busy_ = false;
};

}  // namespace ikbench::process
