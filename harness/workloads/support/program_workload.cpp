#include "harness/workloads/support/program_workload.h"

#include <fmt/format.h>

#include "harness/base/text.h"
#include "harness/types/loaded_code.h"

namespace ikbench::process {

OwnMetrics ProgramWorkload::own_metrics(const Parameters& parameters) const {
  return read_own_metrics(lookup(parameters.json(), "metrics"), declaration().metrics);
}

std::vector<MetricSpec> ProgramWorkload::metrics(const Parameters& parameters) const {
  return own_metrics(parameters).after(declaration().metrics);
}

std::vector<Problem> ProgramWorkload::validate(const Parameters& parameters) const {
  std::vector<Problem> problems = own_metrics(parameters).problems;
  const auto refuse_nul = [&](const std::string& text, std::vector<std::string> path) {
    if (text.find('\0') == std::string::npos) return;
    problems.push_back({std::move(path), "a program cannot be given a NUL character",
                        "remove it, or pass the data in a file"});
  };
  for (const auto& [name, value] : members_of(lookup(parameters.json(), "env")))
    refuse_nul(name + as_text(value), {"env", name});
  for (const ParameterSpec& spec : declaration().parameters) {
    if (spec.type != ParameterType::Command || !parameters.has(spec)) continue;
    const std::vector<std::string> arguments = as_texts(parameters.json(spec), "arguments");
    refuse_nul(join(arguments, " "), {spec.name});
    const std::string name = arguments.at(0).substr(0, arguments.at(0).find('='));
    if (name != arguments.at(0) && is_identifier(name)) {
      problems.push_back(
          {{spec.name},
           fmt::format("no shell reads `{}`, so '{}=…' sets no variable", spec.name, name),
           fmt::format("move it to `env: {{{}: …}}`", name)});
    }
  }
  return problems;
}

ProgramLoop::ProgramLoop(ProgramWorkload& workload, const Parameters& parameters, Program timed)
    : launcher(workload.launcher),
      program(std::move(timed)),
      own_metrics(workload.own_metrics(parameters).metrics),
      sha256_(workload.digests.sha256(program.path)),
      traces_loads_(lookup(parameters.json(), kLoadedCode) == true) {}

void ProgramLoop::finish(Result& result) {
  result.effective = Json{{"program", program.name}, {"sha256", sha256_}};
  if (!sha256_) result.limitations.emplace_back("The program cannot be read, so it has no hash.");
  if (traces_loads_) result.effective[kLoadedCode] = loaded_code();
}

}  // namespace ikbench::process
