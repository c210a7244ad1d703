#include "harness/platform/memory_budget.h"

#include <fmt/format.h>
#include <ikbench/interface.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

struct CgroupFiles {
  const char* mount;
  const char* limit;
  const char* usage;
  const char* reclaimable;  ///< The prefix of "active_file" and "inactive_file" in memory.stat.
};

constexpr CgroupFiles kVersion1{"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                "memory.usage_in_bytes", "total_"};
constexpr CgroupFiles kVersion2{"/sys/fs/cgroup", "memory.max", "memory.current", ""};

/// Version 1 writes "no limit" as a number just under 2^63.
constexpr std::int64_t kUnlimited = std::int64_t{1} << 62;

struct CgroupLimit {
  std::int64_t limit;
  std::int64_t left;
};

/// Adds the limits of `group` and of its ancestors. In a container the mount is the group itself,
/// which the last step finds.
void add_limits(const CgroupFiles& files, std::filesystem::path group,
                std::vector<CgroupLimit>& limits) {
  const auto mount = system_path(files.mount);
  for (group = group.relative_path();; group = group.parent_path()) {
    const auto folder = mount / group;
    if (const auto limit = read_integer(folder / files.limit); limit && *limit < kUnlimited) {
      const std::string stat = read_line(folder / "memory.stat").value_or("");
      std::int64_t used = read_integer(folder / files.usage).value_or(0);
      for (const char* list : {"active_file", "inactive_file"}) {
        used -= integer_field_of(stat, std::string(files.reclaimable) + list).value_or(0);
      }
      limits.push_back({*limit, *limit - std::clamp<std::int64_t>(used, 0, *limit)});
    }
    if (group.empty()) return;
  }
}

std::vector<CgroupLimit> cgroup_limits() {
  std::vector<CgroupLimit> limits;
  const std::string groups = read_line(system_path("/proc/self/cgroup")).value_or("");
  for (const std::string& line : split(groups, '\n')) {
    const std::vector<std::string> fields = split(line, ':');
    if (fields.size() < 3) continue;
    const std::string group = line.substr(fields[0].size() + fields[1].size() + 2);
    if (fields[1].empty()) add_limits(kVersion2, group, limits);
    if (fields[1].find("memory") != std::string::npos) add_limits(kVersion1, group, limits);
  }
  return limits;
}

/// What `ulimit -v` leaves. Batch schedulers set it, and PoCL aborts when it meets it.
std::optional<std::int64_t> address_space_left() {
  const auto limit = integer_field_of(read_line(system_path("/proc/self/limits")).value_or(""),
                                      "Max address space");
  if (!limit) return std::nullopt;
  const auto used =
      integer_field_of(read_line(system_path("/proc/self/status")).value_or(""), "VmSize");
  return std::max<std::int64_t>(0, *limit - used.value_or(0));
}

}  // namespace

MemoryBudget available_memory(std::optional<int> node) {
  const auto machine =
      integer_field_of(read_line(system_path("/proc/meminfo")).value_or(""), "MemAvailable");
  MemoryBudget budget{static_cast<std::uint64_t>(
                          machine ? *machine : ::sysconf(_SC_AVPHYS_PAGES) * ::getpagesize()),
                      "the machine"};
  const auto lower_to = [&](std::int64_t bytes, std::string limited_by) {
    if (static_cast<std::uint64_t>(bytes) < budget.bytes) {
      budget = {static_cast<std::uint64_t>(bytes), std::move(limited_by)};
    }
  };
  for (const CgroupLimit& group : cgroup_limits()) lower_to(group.left, "the cgroup");
  if (const auto left = address_space_left()) lower_to(*left, "the address space (ulimit -v)");
  if (node) {
    const auto path = system_path(fmt::format("/sys/devices/system/node/node{}/meminfo", *node));
    const std::string info = read_line(path).value_or("");
    if (const auto free = integer_field_of(info, "MemFree")) {
      lower_to(*free + integer_field_of(info, "Inactive(file)").value_or(0) +
                   integer_field_of(info, "Active(file)").value_or(0),
               fmt::format("NUMA node {}", *node));
    }
  }
  return budget;
}

std::optional<std::uint64_t> cgroup_memory_limit() {
  const std::vector<CgroupLimit> limits = cgroup_limits();
  if (limits.empty()) return std::nullopt;
  return std::ranges::min(limits, {}, &CgroupLimit::limit).limit;
}

void require_memory(double bytes, std::optional<int> node) {
  // Less than the process itself takes is not worth reading a dozen files for.
  constexpr double kNegligible = 1 << 20;
  if (bytes <= kNegligible) return;
  const MemoryBudget budget = available_memory(node);
  const auto available = static_cast<double>(budget.bytes);
  if (bytes > 0.9 * available) {
    throw Skip(fmt::format("needs {} of memory, more than 90% of the {} that {} has available",
                           format_bytes(bytes), format_bytes(available), budget.limited_by));
  }
}

}  // namespace ikbench::platform
