#include "harness/workloads/support/program_problems.h"

#include <fmt/format.h>

#include "harness/base/text.h"

namespace ikbench::process {

std::vector<Problem> program_problems(const Json& run, const Json& env) {
  std::vector<Problem> problems;
  const auto refuse_nul = [&](const std::string& text, std::vector<std::string> path) {
    if (text.find('\0') == std::string::npos) return;
    problems.push_back({std::move(path), "a program cannot be given a NUL character",
                        "remove it, or pass the data in a file"});
  };
  const std::vector<std::string> arguments = as_texts(run, "arguments");
  refuse_nul(join(arguments, " "), {"run"});
  for (const auto& [name, value] : members_of(env))
    refuse_nul(name + as_text(value), {"env", name});
  const std::string& first = arguments.at(0);
  const std::string name = first.substr(0, first.find('='));
  if (name != first && is_identifier(name)) {
    problems.push_back({{"run"},
                        fmt::format("no shell reads `run`, so '{}=…' sets no variable", name),
                        fmt::format("move it to `env: {{{}: …}}`", name)});
  }
  return problems;
}

void describe_program(const Program& program, const std::optional<std::string>& sha256,
                      Result& result) {
  result.effective = Json{{"program", program.name}, {"sha256", sha256}};
  if (!sha256) result.limitations.emplace_back("The program cannot be read, so it has no hash.");
}

}  // namespace ikbench::process
