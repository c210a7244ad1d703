#include "harness/slurm/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "harness/core/text.h"
#include "harness/platform/process/execution.h"

namespace ikbench::slurm {
namespace {

/// `state` is as sinfo spells it, perhaps with a mark after it.
std::optional<std::string> obstacle_in(const std::string& state, const std::string& reason) {
  const std::string why = reason.empty() || reason == "none" ? "" : " (" + reason + ")";
  for (const char* word : {"down", "drain", "fail", "future", "inval", "maint", "reboot"}) {
    if (state.starts_with(word)) return fmt::format("Slurm has it as {}{}", state, why);
  }
  return state.ends_with('*') ? std::optional("it does not respond to Slurm" + why) : std::nullopt;
}

std::string for_a_shell(const std::vector<std::string>& words) {
  std::string line = "exec";
  for (const std::string& word : words) line += " '" + join(split(word, '\''), "'\\''") + "'";
  return line;
}

}  // namespace

std::vector<std::string> Commands::lines_from(const std::vector<std::string>& command) {
  constexpr std::size_t kMostOutput = 64 << 20;
  process::Program program = process::find_program(
      Value::Map{{"folder", std::filesystem::current_path().string()}, {"arguments", command}}, {});
  // A user's own defaults for these would hide our jobs and nodes from us.
  std::erase_if(program.environment, [](const std::string& entry) {
    constexpr const char* kStarts[] = {"SQUEUE_",      "SINFO_",           "SCANCEL_",
                                       "SBATCH_WAIT=", "SBATCH_CLUSTERS=", "SBATCH_ARRAY_INX="};
    return std::ranges::any_of(kStarts,
                               [&](const char* start) { return entry.starts_with(start); });
  });
  std::vector<std::string> lines =
      split(process::execute(launcher_, program, kMostOutput).output, '\n');
  std::erase(lines, "");
  return lines;
}

std::vector<Node> Commands::nodes(const std::optional<std::string>& list,
                                  const std::optional<std::string>& partition) {
  std::vector<std::string> command{"sinfo", "--noheader", "--Node", "--format=%N|%P|%T|%E"};
  command.push_back(partition ? "--partition=" + *partition : "--all");
  std::map<std::string, Node> known;
  for (const std::string& line : lines_from(command)) {
    std::vector<std::string> fields = split(line, '|');
    if (fields.size() < 4)
      throw std::runtime_error("sinfo printed something that was not understood: " +
                               shorten(line, 100));
    const bool is_default = fields[1].ends_with('*');
    if (is_default) fields[1].pop_back();
    if (!is_default && (known.contains(fields[0]) || (!list && !partition))) continue;
    known[fields[0]] = {fields[0], fields[1], obstacle_in(fields[2], fields[3])};
  }
  std::vector<Node> nodes;
  if (list) {
    const std::vector<std::string> names = lines_from({"scontrol", "show", "hostnames", *list});
    std::erase_if(known,
                  [&](const auto& each) { return std::ranges::count(names, each.first) == 0; });
    for (const std::string& name : names)
      known.try_emplace(
          name,
          Node{name, "", partition ? "it is not in that partition" : "Slurm does not know it"});
  }
  nodes.reserve(known.size());
  for (auto& [name, node] : known) nodes.push_back(std::move(node));
  return nodes;
}

std::string Commands::submit(const Job& job) {
  std::vector<std::string> command{
      "sbatch",
      "--parsable",
      "--nodes=1",
      "--ntasks=1",
      "--exclusive",
      "--no-requeue",
      fmt::format("--time={:.0f}", std::ceil(job.time_limit.count() / 60) + 1)};
  // An exclusive job gets every CPU and GPU, but only the memory that it asks for.
  if (std::ranges::none_of(job.options, [](const std::string& option) {
        return option.starts_with("--mem") && !option.starts_with("--mem-bind");
      }))
    command.emplace_back("--mem=0");
  command.insert(command.end(), job.options.begin(), job.options.end());
  command.insert(
      command.end(),
      {"--job-name=" + job.name, "--nodelist=" + job.node.name, "--partition=" + job.node.partition,
       "--output=" + join(split(job.log, '%'), "%%"), "--wrap=" + for_a_shell(job.command)});
  const std::vector<std::string> lines = lines_from(command);
  std::string id = lines.empty() ? "" : split(lines.back(), ';').front();
  if (id.empty() || !std::ranges::all_of(id, is_digit))
    throw std::runtime_error("sbatch gave no job's id");
  return id;
}

std::map<std::string, JobState> Commands::queue(const std::string& name) {
  std::map<std::string, JobState> jobs;
  for (const std::string& line :
       lines_from({"squeue", "--noheader", "--all", "--name=" + name, "--format=%i|%T|%r"})) {
    const std::vector<std::string> fields = split(line, '|');
    if (fields.size() < 3)
      throw std::runtime_error("squeue printed something that was not understood: " +
                               shorten(line, 100));
    // On a node that has died, a job can stay so for good.
    if (fields[1] != "COMPLETING") jobs[fields[0]] = {fields[1] != "PENDING", fields[2]};
  }
  return jobs;
}

void Commands::interrupt(const std::vector<std::string>& ids) {
  std::vector<std::string> command{"scancel", "--batch", "--signal=TERM"};
  command.insert(command.end(), ids.begin(), ids.end());
  lines_from(command);
}

void Commands::cancel(const std::string& id) {
  lines_from({"scancel", id});
}

void Commands::cancel_all(const std::string& name) {
  lines_from({"scancel", "--name=" + name});
}

}  // namespace ikbench::slurm
