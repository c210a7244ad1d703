#include "harness/doctor/probes.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/os/descriptor.h"

namespace ikbench::doctor {
namespace {

Json probe_workload(Workload& workload) {
  Readiness readiness = workload.readiness();
  std::vector<std::string> required;
  for (const ParameterSpec& spec : workload.declaration().parameters) {
    if (spec.required) required.push_back("`" + spec.name + "`");
  }
  if (readiness.note.empty() && !required.empty()) readiness.note = "needs " + join(required, ", ");
  return Json{{"can_run", readiness.can_run}, {"note", readiness.note}, {"fix", readiness.fix}};
}

}  // namespace

Json answer_probe(const Json& request, const Registry& registry) {
  const std::string& name = as_text(request, "name");
  const Json& argument = lookup(request, "argument");
  if (name == "workload") return probe_workload(*registry.find(as_text(argument)));
  if (name == "backend") return probe_backend(as_text(argument));
  if (name == "software") {
    return probe_software(
        argument.is_null() ? std::nullopt : std::optional(static_cast<int>(as_integer(argument))));
  }
  const std::map<std::string, Json (*)()> plain{
      {"platform", probe_platform},     {"bus", probe_bus},           {"nvml", probe_nvml},
      {"nvidia-smi", probe_nvidia_smi}, {"rocminfo", probe_rocminfo}, {"tools", probe_tools}};
  return plain.at(name)();
}

Variables variables_of(std::optional<int> pid) {
  constexpr std::size_t kLargest = 16 << 20;
  const std::string file = pid ? fmt::format("/proc/{}/environ", *pid) : "/proc/self/environ";
  return assignments_in(split(read_file(file, kLargest), '\0'));
}

std::vector<std::string> folders_in(const Variables& variables, const std::string& name) {
  const auto found = variables.find(name);
  if (found == variables.end()) return {};
  std::vector<std::string> folders = split(found->second, ':');
  std::erase(folders, "");
  return folders;
}

}  // namespace ikbench::doctor
