#include "harness/profilers/reading.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>

#include "harness/base/text.h"
#include "harness/os/guardian.h"
#include "harness/os/process/execution.h"
#include "harness/os/spawn.h"
#include "harness/os/temporary_folder.h"
#include "harness/profilers/tools.h"

namespace ikbench::profilers {
namespace {

namespace fs = std::filesystem;

struct Conversion {
  Tool tool;
  /// Each tool goes by the name.
  const char* report;
  std::vector<std::string> arguments;
  /// Otherwise it writes the file that its arguments name.
  bool prints = true;
};

Conversion conversion_of(formats::NativeReport kind, const fs::path& folder, const fs::path& out) {
  switch (kind) {
    case formats::NativeReport::Nsys:
      return {Tool::Nsys,
              "capture.nsys-rep",
              {"export", "--type", "sqlite", "--output", out, folder / "capture.nsys-rep"},
              false};
    // Despite its help, --csv alone scales and rounds.
    case formats::NativeReport::Ncu:
      return {Tool::Ncu,
              "capture.ncu-rep",
              {"--import", folder / "capture.ncu-rep", "--csv", "--page", "raw", "--print-units",
               "base"}};
    case formats::NativeReport::Perf: break;
  }
  return {Tool::Perf,
          "perf.data",
          {"script", "--input", folder / "perf.data", "--no-inline", "--fields",
           "comm,pid,tid,time,period,event,ip,sym,dso"}};
}

Descriptor new_file(const fs::path& path) {
  Descriptor file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!file) throw_errno("cannot write in a temporary folder");
  return file;
}

/// Gives the tool's messages.
std::string convert(const Conversion& conversion, const fs::path& out, const fs::path& log) {
  process::Program program;
  try {
    program = find(conversion.tool);
  } catch (const Unavailable& missing) {
    throw Unavailable(
        fmt::format("only {} can read it, and {}", name_of(conversion.tool), missing.what()));
  }
  append(program.arguments, conversion.arguments);
  // Numbers would follow the locale, and perf would fetch symbols from the network.
  std::erase_if(program.environment, [](const std::string& each) {
    return each.starts_with("LC_ALL=") || each.starts_with("DEBUGINFOD_URLS=");
  });
  program.environment.emplace_back("LC_ALL=C");
  const Descriptor errors = new_file(log);
  const Descriptor output = conversion.prints ? new_file(out) : Descriptor();
  const pid_t pid = spawn({program.path,
                           program.arguments,
                           program.environment,
                           {{kDevNull, STDIN_FILENO},
                            {output ? output.get() : kDevNull, STDOUT_FILENO},
                            {errors.get(), STDERR_FILENO}}},
                          "cannot run " + program.name);
  int status = 0;
  while (::waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
  std::string messages = read_file(log, 1 << 20);
  if (contains(messages, "data size field is 0")) {
    throw std::runtime_error(
        "perf was killed before it had finished the file, as when its program outlasts SIGTERM");
  }
  // perf prints what it could read of a file that was cut, and may still exit 0.
  if (status == 0 && !contains(messages, "failed to process")) return messages;
  // ncu prints its errors as output.
  if (trim(messages).empty() && conversion.prints) messages = read_file(out, 4096);
  throw std::runtime_error(fmt::format(
      "{} cannot convert it, perhaps since it is cut short or from a later version: {} {}{}",
      program.name, program.name, describe_wait_status(status),
      process::last_words({.errors = messages})));
}

}  // namespace

Profile read_capture(const std::string& path, std::string_view within) {
  const std::optional<formats::NativeReport> kind = formats::native_kind_of(path);
  if (!kind) return formats::read_profile(path, within);
  const TemporaryFolder folder;
  const fs::path out = folder.path() / "converted";
  const Conversion conversion = conversion_of(*kind, folder.path(), out);
  if (read_file(path, 2).starts_with("\x1f\x8b")) {
    formats::unpack_file(path, folder.path() / conversion.report);
  } else {
    fs::create_symlink(fs::absolute(path), folder.path() / conversion.report);
  }
  const std::string messages = convert(conversion, out, folder.path() / "log");
  if (fs::file_size(out) == 0) throw EmptyCapture("it holds no kernel or sample");
  Profile profile = formats::read_profile(out, within);
  if (conversion.tool == Tool::Perf && contains(messages, " lost "))
    profile.incomplete = "perf lost some samples, since the machine or its disk was too busy";
  return profile;
}

}  // namespace ikbench::profilers
