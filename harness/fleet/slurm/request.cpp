#include "harness/fleet/slurm/request.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/environment.h"

namespace ikbench::slurm {
namespace {

using Words = std::vector<std::string>;

/// The option's last value, or else the variable's. sbatch takes any unique start of an option's
/// name, of which `shortest` is the shortest.
std::optional<std::string> value_of(const Words& own, std::string_view name,
                                    std::string_view shortest, const char* variable) {
  std::string value = environment_variable(variable);
  for (std::size_t i = 0; i < own.size(); ++i) {
    const std::size_t equals = own[i].find('=');
    const std::string given = own[i].substr(0, equals);
    if (!given.starts_with(shortest) || !name.starts_with(given)) continue;
    if (equals != std::string::npos) {
      value = own[i].substr(equals + 1);
    } else if (i + 1 < own.size()) {
      value = own[i + 1];
    }
  }
  return value.empty() ? std::nullopt : std::optional(value);
}

bool is_any_set(std::initializer_list<const char*> variables) {
  return std::ranges::any_of(variables,
                             [](const char* name) { return !environment_variable(name).empty(); });
}

bool settles_memory(const Words& own) {
  return is_any_set({"SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"}) ||
         std::ranges::any_of(own, [](const std::string& option) {
           return option.starts_with("--mem") && !option.starts_with("--mem-b");
         });
}

bool settles_gpus(const Words& own) {
  const std::string per_task =
      value_of(own, "--tres-per-task", "--tres-p", "SBATCH_TRES_PER_TASK").value_or("");
  return per_task.find("gpu") != std::string::npos ||
         is_any_set({"SBATCH_GPUS", "SBATCH_GPUS_PER_NODE", "SBATCH_GPUS_PER_SOCKET",
                     "SBATCH_GPUS_PER_TASK"}) ||
         std::ranges::any_of(own, [](const std::string& option) {
           return option.starts_with("--gpus") || option.starts_with("-G");
         });
}

/// An exclusive job gets only the memory that it asks for. Slurm takes --mem=0 for all that the
/// partition's first node has, and holds that against the limit.
std::string memory_option(const Request& request) {
  const Limits& limits = request.limits;
  const std::optional<Capacity>& capacity = request.capacity;
  if (const auto most = limits.memory_per_node)
    return fmt::format("--mem={}M", capacity ? std::min(*most, capacity->memory) : *most);
  if (const auto most = limits.memory_per_cpu) {
    return fmt::format("--mem-per-cpu={}M",
                       capacity ? std::min(*most, capacity->memory / capacity->cpus) : *most);
  }
  return "--mem=0";
}

/// An exclusive job is not given GRES that have Flags=explicit. A later --gres replaces an earlier
/// one, so this one repeats the user's.
std::optional<std::string> gres_option(const Request& request, const Words& own) {
  if (request.gpus == 0 || settles_gpus(own)) return std::nullopt;
  const std::optional<std::string> others = value_of(own, "--gres", "--gres", "SBATCH_GRES");
  if (!others) return fmt::format("--gres=gpu:{}", request.gpus);
  static const Regex settled("(?i)(^|,)(none|gpu|gres/gpu|mps|shard)([:,]|$)");
  if (settled.is_in(*others)) return std::nullopt;
  return fmt::format("--gres=gpu:{},{}", request.gpus, *others);
}

}  // namespace

Words sbatch_options(const Request& request, const Words& own) {
  // A job that asks for more than its partition's MaxTime never starts.
  const auto minutes = static_cast<std::uint64_t>(std::ceil(request.deadline.count() / 60)) + 1;
  Words options{
      "--nodes=1", "--ntasks=1", "--exclusive", "--no-requeue",
      fmt::format("--time={}", std::min(minutes, request.limits.minutes.value_or(minutes)))};
  if (!settles_memory(own)) options.push_back(memory_option(request));
  options.insert(options.end(), own.begin(), own.end());
  if (const auto gres = gres_option(request, own)) options.push_back(*gres);
  return options;
}

std::optional<std::string> reservation_in(const Words& own) {
  return value_of(own, "--reservation", "--res", "SBATCH_RESERVATION");
}

}  // namespace ikbench::slurm
