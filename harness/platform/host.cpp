#include "harness/platform/host.h"

#include <sys/utsname.h>

#include "harness/platform/system_files.h"

namespace ikbench::platform {
namespace {

std::optional<std::string> content_of(const char* path) {
  return read_line(system_path(path));
}

std::optional<std::string> between(const std::optional<std::string>& text, std::string_view before,
                                   char after) {
  const std::size_t start = text ? text->find(before) : std::string::npos;
  if (start == std::string::npos) return std::nullopt;
  const std::string rest = text->substr(start + before.size());
  return rest.substr(0, rest.find(after));
}

}  // namespace

Host describe_host() {
  utsname names{};
  ::uname(&names);
  return {
      .os = between(content_of("/etc/os-release"), "PRETTY_NAME=\"", '"'),
      .kernel = names.release,
      .architecture = names.machine,
      .cpu = field_of(content_of("/proc/cpuinfo").value_or(""), "model name"),
      .memory = integer_field_of(content_of("/proc/meminfo").value_or(""), "MemTotal"),
      .governor = content_of("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"),
      .huge_pages = between(content_of("/sys/kernel/mm/transparent_hugepage/enabled"), "[", ']'),
      .container = content_of("/.dockerenv") || content_of("/run/.containerenv")};
}

}  // namespace ikbench::platform
