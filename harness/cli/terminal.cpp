#include "harness/cli/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <system_error>

#include "harness/os/descriptor.h"
#include "harness/os/environment.h"

namespace ikbench::cli {

void prepare_standard_streams() {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
    if (::fcntl(fd, F_GETFD) < 0 && ::open("/dev/null", O_RDWR) < 0) break;
  }
  // A failed write is an error to report, not a death with evidence half made.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
}

std::optional<std::size_t> terminal_width(int fd) {
  if (::isatty(fd) == 0 || environment_variable("TERM") == "dumb") return std::nullopt;
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

bool wants_colour(int fd) {
  return terminal_width(fd) && environment_variable("NO_COLOR").empty();
}

void print_output(std::string_view text) {
  try {
    write_all(STDOUT_FILENO, text, "to standard output");
  } catch (const std::system_error& error) {
    if (error.code() != std::errc::broken_pipe) throw;
  }
}

void print_error(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace ikbench::cli
