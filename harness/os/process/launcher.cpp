#include "harness/os/process/launcher.h"

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <stdexcept>
#include "harness/os/environment.h"
#include "harness/os/spawn.h"

namespace ikbench::process {
namespace {

std::string strings_of(const Program& program) {
  std::string strings;
  const auto add = [&](const std::string& string) { strings.append(string) += '\0'; };
  add(program.path);
  add(program.folder);
  add(program.input);
  for (const std::string& argument : program.arguments) add(argument);
  for (const std::string& variable : program.environment) add(variable);
  return strings;
}

}  // namespace

void Launcher::start(const Program& program, const LaunchMessage::Streams& streams) {
  if (busy_) stop();  // Its next report would be about an abandoned run.
  if (!socket_) spawn();
  const std::string strings = strings_of(program);
  LaunchMessage message;
  message.request = {.bytes = strings.size(), .argument_count = program.arguments.size()};
  message.attach(streams);
  if (::sendmsg(socket_.get(), &message.header, MSG_NOSIGNAL) != sizeof message.request ||
      !send_exactly(socket_.get(), strings.data(), strings.size())) {
    give_up();
  }
  busy_ = true;
}

LaunchReport Launcher::wait() {
  LaunchReport report;
  if (!receive_exactly(socket_.get(), &report, sizeof report)) give_up();
  busy_ = false;
  return report;
}

void Launcher::spawn() {
  auto [ours, theirs] = socket_pair();
  process_ = ikbench::spawn(
      {kThisProgram,
       {kLauncherName},
       own_environment(),
       {{theirs.get(), STDIN_FILENO}, {kDevNull, STDOUT_FILENO}, {kDevNull, STDERR_FILENO}}},
      "cannot start the launcher");
  socket_ = std::move(ours);
}

void Launcher::stop() {
  if (!socket_) return;
  socket_.close();
  ::kill(process_, SIGKILL);
  while (::waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
  }
  busy_ = false;
}

void Launcher::give_up() {
  stop();
  throw std::runtime_error("the process that starts and times the program has died");
}

}  // namespace ikbench::process
