#include "harness/platform/host.h"

#include <sys/utsname.h>

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/os/system_files.h"
#include "harness/platform/cpu_name.h"

namespace ikbench::platform {
namespace {

std::optional<std::string> content_of(const char* path) {
  return read_line(system_path(path));
}

/// What the pattern's group matches in the file.
std::optional<std::string> match_in(const char* path, const char* pattern) {
  const std::string content = content_of(path).value_or("");
  const auto groups = Regex(pattern).search(content);
  return groups ? std::optional(std::string(groups->back())) : std::nullopt;
}

bool is_in_container() {
  return content_of("/.dockerenv") || content_of("/run/.containerenv") ||
         match_in("/proc/1/cgroup", "docker|kubepods|containerd|libpod|lxc");
}

}  // namespace

Host describe_host() {
  utsname names{};
  ::uname(&names);
  return {.os = match_in("/etc/os-release", "PRETTY_NAME=\"([^\"]*)"),
          .kernel = content_of("/proc/sys/kernel/osrelease").value_or(names.release),
          .architecture = names.machine,
          .cpu = cpu_name(content_of("/proc/cpuinfo").value_or("")),
          .memory = integer_field_of(content_of("/proc/meminfo").value_or(""), "MemTotal"),
          .governor = content_of("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor"),
          .huge_pages = match_in("/sys/kernel/mm/transparent_hugepage/enabled", R"(\[(\w+))"),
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
