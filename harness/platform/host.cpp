#include "harness/platform/host.h"

#include <sys/utsname.h>

#include <algorithm>

#include "harness/os/system_files.h"
#include "harness/platform/cpu_name.h"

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

bool is_in_container() {
  const std::string groups = content_of("/proc/1/cgroup").value_or("");
  constexpr std::string_view kMakers[] = {"docker", "kubepods", "containerd", "libpod", "lxc"};
  return content_of("/.dockerenv") || content_of("/run/.containerenv") ||
         std::ranges::any_of(kMakers,
                             [&](auto maker) { return groups.find(maker) != groups.npos; });
}

}  // namespace

Host describe_host() {
  utsname names{};
  ::uname(&names);
  return {
      .os = between(content_of("/etc/os-release"), "PRETTY_NAME=\"", '"'),
      .kernel = content_of("/proc/sys/kernel/osrelease").value_or(names.release),
      .architecture = names.machine,
      .cpu = cpu_name(content_of("/proc/cpuinfo").value_or("")),
      .memory = integer_field_of(content_of("/proc/meminfo").value_or(""), "MemTotal"),
      .governor = content_of("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"),
      .huge_pages = between(content_of("/sys/kernel/mm/transparent_hugepage/enabled"), "[", ']'),
      .container = is_in_container()};
}

bool is_gvisor() {
  // Older versions have the release 4.4.0, and are known by the date that all of them give.
  return content_of("/proc/sys/kernel/osrelease").value_or("").ends_with("-gvisor") ||
         content_of("/proc/version").value_or("").ends_with("#1 SMP Sun Jan 10 15:06:54 PST 2016");
}

bool bears_on_speed(std::string_view variable) {
  constexpr std::string_view kPrefixes[] = {"CUDA_",  "CUDNN_", "NVIDIA_",        "NCCL_",  "HIP_",
                                            "HSA_",   "ROCR_",  "OCL_",           "POCL_",  "OMP_",
                                            "TORCH_", "LD_",    "GLIBC_TUNABLES", "MALLOC_"};
  return std::ranges::any_of(kPrefixes, [&](auto prefix) { return variable.starts_with(prefix); });
}

bool is_optimised_build() {
#ifdef __OPTIMIZE__
  return true;
#else
  return false;
#endif
}

}  // namespace ikbench::platform
