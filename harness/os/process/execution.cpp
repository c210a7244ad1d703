#include "harness/os/process/execution.h"

#include <fmt/format.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "harness/base/text.h"
#include "harness/os/guardian.h"
#include "harness/os/process/capture.h"

namespace ikbench::process {
namespace {

constexpr std::size_t kQuotedBytes = 1000;
constexpr std::size_t kQuotedLines = 5;
constexpr std::size_t kQuotable = 16 << 10;

std::string why_not_started(int error) {
  // The file was there when we looked it up.
  if (error == ENOENT) return "it, its interpreter or its folder does not exist; check its #! line";
  if (error == ENOEXEC) return "it is no program for this machine; a script needs a #! line";
  return std::strerror(error);
}

/// For text whose start was cut off. Redaction would know neither half a secret nor one that has
/// lost its name, so this starts at a line, or else after as many words as
/// `Authorization: Bearer TOKEN` has.
std::string_view after_safe_cut(std::string_view text) {
  if (const std::size_t line = text.find('\n'); line != text.npos) return text.substr(line + 1);
  for (int word = 0; word < 3; ++word)
    text = trim(text.substr(std::min(text.find_first_of(" \t\r"), text.size())));
  return text;
}

}  // namespace

Execution attempt(Launcher& launcher, const Program& program, std::size_t output_limit,
                  std::size_t error_limit) {
  Capture out(std::max(output_limit, kQuotable));
  Capture err(std::max(error_limit, kQuotable));
  launcher.start(program, {out.pipe().write_end.get(), err.pipe().write_end.get()});
  std::array<pollfd, 3> watched{{{out.pipe().read_end.get(), POLLIN, 0},
                                 {err.pipe().read_end.get(), POLLIN, 0},
                                 {launcher.end_descriptor(), POLLIN, 0}}};
  while (watched[2].revents == 0) {
    if (::poll(watched.data(), watched.size(), -1) < 0 && errno != EINTR) {
      throw_errno("cannot wait for the program");
    }
    if (watched[0].revents != 0) out.read_waiting();
    if (watched[1].revents != 0) err.read_waiting();
  }

  const LaunchReport report = launcher.wait();
  if (report.error != 0) {
    throw std::runtime_error(
        fmt::format("cannot run '{}': {}", printable(program.name), why_not_started(report.error)));
  }
  return {
      .report = report, .output = out.finish(), .output_cut = out.cut(), .errors = err.finish()};
}

Execution execute(Launcher& launcher, const Program& program, std::size_t output_limit) {
  Execution execution = attempt(launcher, program, output_limit);
  if (execution.report.status == 0) return execution;
  throw std::runtime_error(describe_end(program, execution));
}

std::string describe_end(const Program& program, const Execution& execution) {
  return fmt::format("'{}' {}{}", printable(program.name),
                     describe_wait_status(execution.report.status), last_words(execution));
}

std::string last_words(const Execution& execution) {
  if (!trim(execution.errors).empty()) return "; its stderr ends: " + quote_end(execution.errors);
  if (!trim(execution.output).empty()) return "; its stdout ends: " + quote_end(execution.output);
  return " and printed nothing";
}

std::string quote_end(std::string_view text) {
  // What was captured may itself start within a word, however much of it is blank.
  const bool is_long = text.size() >= kQuotable || trim(text).size() > kQuotedBytes;
  text = trim(text);
  std::vector<std::string> lines;
  if (is_long) {
    text = after_safe_cut(text.substr(text.size() - std::min(text.size(), kQuotedBytes)));
    lines.emplace_back("…");
  }
  for (const std::string& line : split(text, '\n')) {
    if (!trim(line).empty()) lines.push_back(printable(repair_utf8(trim(line))));
  }
  if (lines.size() > kQuotedLines) lines.erase(lines.begin(), lines.end() - kQuotedLines);
  return join(lines, " | ");
}

}  // namespace ikbench::process
