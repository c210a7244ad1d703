// The far side of a Launcher: starts each program, times it, and waits for it.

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

#include "harness/os/descriptor.h"
#include "harness/os/process/launch_protocol.h"
#include "harness/os/process/lean_child.h"

namespace ikbench::process {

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
  const char* input = nullptr;
  std::vector<char*> arguments;
  std::vector<char*> environment;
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
  launch.input = next();
  while (launch.arguments.size() < message.request.argument_count) {
    launch.arguments.push_back(next());
  }
  while (at < launch.strings.size()) launch.environment.push_back(next());
  launch.arguments.push_back(nullptr);
  launch.environment.push_back(nullptr);
  return true;
}

timespec now() {
  timespec time{};
  ::clock_gettime(CLOCK_MONOTONIC, &time);
  return time;
}

double seconds_between(const timespec& start, const timespec& end) {
  return static_cast<double>(end.tv_sec - start.tv_sec) +
         static_cast<double>(end.tv_nsec - start.tv_nsec) / 1e9;
}

double seconds_of(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

LaunchReport run(const Launch& launch, ChildNote& note) {
  note = {.start = now()};
  const pid_t child =
      start_child({launch.path, launch.folder, launch.arguments.data(), launch.environment.data(),
                   launch.out.get(), launch.err.get(), launch.input},
                  note);
  if (child < 0) return {.error = errno};

  // The child stays a zombie until its group is killed, so that its id cannot be reused before.
  siginfo_t ended{};
  while (::waitid(P_PID, static_cast<id_t>(child), &ended, WEXITED | WNOWAIT) != 0) {
    if (errno != EINTR) return {.error = errno};
  }
  const timespec end = now();
  ::kill(-child, SIGKILL);
  int status = 0;
  rusage usage{};
  if (::wait4(child, &status, 0, &usage) != child) return {.error = errno};
  return {.error = note.error,
          .status = status,
          .seconds = seconds_between(note.start, end),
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
  withhold_libraries_from_children();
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
/// a binary needs nothing in its main() to have a Launcher.
[[gnu::constructor(101)]] void serve_if_launcher() {
  if (std::strcmp(program_invocation_name, kLauncherName) == 0) ::_exit(serve());
}

}  // namespace
}  // namespace ikbench::process
