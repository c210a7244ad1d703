// The far side of a Launcher: starts each program, times it, and waits for it.

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <new>
#include <string>
#include <vector>

#include "harness/core/descriptor.h"
#include "harness/core/quantity.h"
#include "harness/workloads/command/launch_protocol.h"

namespace ikbench::command {

// Defined here so that every binary with a Launcher links this file.
const char* const kLauncherName = "ikbench-launcher";

namespace {

constexpr int kSocket = STDIN_FILENO;

struct Launch {
  Descriptor out;
  Descriptor err;
  std::string strings;
  const char* path = nullptr;
  const char* folder = nullptr;
  std::vector<char*> arguments;
  std::vector<char*> environment;
};

/// Shared with the child, which writes it before it becomes the program.
struct ChildNote {
  Clock::time_point start;
  int error = 0;
};

bool receive(Launch& launch) {
  LaunchMessage message;
  if (::recvmsg(kSocket, &message.header, MSG_CMSG_CLOEXEC) != sizeof message.request) return false;
  launch.out = Descriptor(message.attached()[0]);
  launch.err = Descriptor(message.attached()[1]);
  launch.strings.resize(message.request.bytes);
  if (!receive_exactly(kSocket, launch.strings.data(), launch.strings.size())) return false;

  std::size_t at = 0;
  const auto next = [&] {
    char* string = &launch.strings[at];
    at += std::strlen(string) + 1;
    return string;
  };
  launch.path = next();
  launch.folder = next();
  while (launch.arguments.size() < message.request.argument_count) {
    launch.arguments.push_back(next());
  }
  while (at < launch.strings.size()) launch.environment.push_back(next());
  launch.arguments.push_back(nullptr);
  launch.environment.push_back(nullptr);
  return true;
}

[[noreturn]] void become_program(const Launch& launch, ChildNote& note) {
  const int nothing = ::open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing >= 0 && ::setpgid(0, 0) == 0 && ::dup2(nothing, STDIN_FILENO) >= 0 &&
      ::dup2(launch.out.get(), STDOUT_FILENO) >= 0 &&
      ::dup2(launch.err.get(), STDERR_FILENO) >= 0 && ::chdir(launch.folder) == 0) {
    // The first call faults in the clock's pages and the note's, which is not the program's time.
    note.start = Clock::now();
    note.start = Clock::now();
    ::execve(launch.path, launch.arguments.data(), launch.environment.data());
  }
  note.error = errno;
  ::_exit(127);
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

LaunchReport run(const Launch& launch, ChildNote& note) {
  note = {.start = Clock::now()};
  // Not vfork: the child would take this whole process's peak memory for its own.
  const pid_t child = ::fork();
  if (child < 0) return {.error = errno};
  if (child == 0) become_program(launch, note);

  // The child stays a zombie until its group is killed, so that its id cannot be reused before.
  siginfo_t ended{};
  while (::waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) return {.error = errno};
  }
  const Seconds elapsed = Clock::now() - note.start;
  ::kill(-child, SIGKILL);
  int status = 0;
  rusage usage{};
  if (::wait4(child, &status, 0, &usage) != child) return {.error = errno};
  return {.error = note.error,
          .status = status,
          .seconds = elapsed.count(),
          .cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
          .max_rss = std::int64_t{usage.ru_maxrss} * 1024};
}

/// Programs must not get descriptors that our own parents left open.
void close_inherited_descriptors() {
  constexpr int kFirst = STDERR_FILENO + 1;
#ifdef SYS_close_range
  if (::syscall(SYS_close_range, kFirst, ~0U, 0) == 0) return;
#endif
  for (int fd = kFirst; fd < FD_SETSIZE; ++fd) ::close(fd);
}

int serve() {
  ::prctl(PR_SET_NAME, kLauncherName);
  close_inherited_descriptors();
  void* shared =
      ::mmap(nullptr, sizeof(ChildNote), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) return 1;
  ChildNote& note = *new (shared) ChildNote;
  for (;;) {
    Launch launch;
    if (!receive(launch)) return 0;
    const LaunchReport report = run(launch, note);
    if (!send_exactly(kSocket, &report, sizeof report)) return 0;
  }
}

/// Runs before the binary's own static constructors, so that none has taken any memory, and so that
/// a binary needs nothing in its main() to have the workload.
[[gnu::constructor(101)]] void serve_if_launcher() {
  if (std::strcmp(program_invocation_name, kLauncherName) == 0) ::_exit(serve());
}

}  // namespace
}  // namespace ikbench::command
