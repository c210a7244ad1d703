#include "harness/platform/topology.h"

#include <algorithm>
#include <map>
#include <string>
#include <tuple>

#include "harness/base/lists.h"
#include "harness/base/mistake.h"
#include "harness/base/quantity.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

struct Cache {
  std::string shared_by;
  std::uint64_t size = 0;
};

Cache last_level_cache_of(const std::filesystem::path& cpu) {
  Cache last;
  std::int64_t last_level = 0;
  for (int index = 0;; ++index) {
    const auto folder = cpu / "cache" / ("index" + std::to_string(index));
    const auto level = read_integer(folder / "level");
    if (!level) return last;
    if (*level <= last_level || read_line(folder / "type") == "Instruction") continue;
    try {
      const double size = parse_quantity(read_line(folder / "size").value_or(""), kSize).value;
      last = {read_line(folder / "shared_cpu_list").value_or(""), static_cast<std::uint64_t>(size)};
      last_level = *level;
    } catch (const Mistake&) {
      continue;  // Some hypervisors list a cache without its size.
    }
  }
}

void read_cpus(Topology& result) {
  const auto root = system_path("/sys/devices/system/cpu");
  std::map<std::string, int> threads_seen;
  std::map<std::pair<std::string, int>, int> cores_seen;
  std::map<std::string, std::uint64_t> caches;
  std::vector<std::tuple<int, int, int>> ranked;
  for (const int cpu : allowed_cpus()) {
    const auto folder = root / ("cpu" + std::to_string(cpu));
    const Cache cache = last_level_cache_of(folder);
    caches[cache.shared_by] = cache.size;
    const auto core = read_line(folder / "topology/thread_siblings_list");
    const int thread = core ? threads_seen[*core]++ : 0;
    ranked.emplace_back(thread, cores_seen[{cache.shared_by, thread}]++, cpu);
  }
  std::ranges::sort(ranked);
  for (const auto& entry : ranked) result.cpus.push_back(std::get<2>(entry));
  std::uint64_t total = 0;
  for (const auto& cache : caches) total += cache.second;
  if (total > 0) result.last_level_cache = total;
}

void read_nodes(Topology& result) {
  const auto root = system_path("/sys/devices/system/node");
  for (const int id : read_id_list(root / "online")) {
    const auto folder = root / ("node" + std::to_string(id));
    const std::vector<int> own = read_id_list(folder / "cpulist");
    NumaNode node{.id = id};
    for (const int cpu : result.cpus) {
      if (std::ranges::binary_search(own, cpu)) node.cpus.push_back(cpu);
    }
    node.has_memory = integer_field_of(read_line(folder / "meminfo").value_or(""), "MemTotal") > 0;
    result.nodes.push_back(std::move(node));
  }
  if (result.nodes.empty()) result.nodes.push_back({0, result.cpus, true});
}

}  // namespace

const NumaNode* Topology::node(int id) const {
  return find_in(nodes, id, &NumaNode::id);
}

const Topology& topology() {
  static const Topology machine = [] {
    Topology result;
    read_cpus(result);
    read_nodes(result);
    return result;
  }();
  return machine;
}

}  // namespace ikbench::platform
