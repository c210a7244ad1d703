#pragma once

// Child processes that cannot outlive us.
//
// A child is this binary, started again in a session of its own. Its first process is a guardian:
// it forks the process that does the work, adopts every orphan below it, and kills them all when
// that process ends or its line to us closes. The kernel closes the line even on SIGKILL.

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/os/descriptor.h"

namespace ikbench {

class GuardedProcess {
 public:
  /// `environment` holds NAME=value. Throws std::system_error.
  explicit GuardedProcess(const std::vector<std::string>& environment);
  GuardedProcess(const GuardedProcess&) = delete;
  GuardedProcess& operator=(const GuardedProcess&) = delete;
  ~GuardedProcess();

  /// A stream socket to the work.
  int socket() const { return socket_.get(); }
  /// Its standard output and error. Reading does not block.
  int output() const { return output_.get(); }
  /// Becomes readable once the work has ended by itself.
  int ended() const { return lifeline_.get(); }

  /// Kills whatever is left, waits a bounded time, and gives the work's wait status if known.
  std::optional<int> stop();

 private:
  pid_t guardian_ = -1;
  Descriptor socket_;
  Descriptor output_;
  Descriptor lifeline_;
};

/// Whether GuardedProcess started this process. If so, main() must call guard().
bool started_as_guardian(int argc, const char* const* argv);

/// Runs `work`, given the other end of the socket, in a guarded process.
[[noreturn]] void guard(const std::function<int(Descriptor socket)>& work);

/// "exited with status 3", "was killed by signal 11 (SIGSEGV)".
std::string describe_wait_status(int status);

}  // namespace ikbench
