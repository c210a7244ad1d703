#include "harness/app/doctor.h"

#include <fmt/format.h>
#include <filesystem>
#include "harness/app/version.h"
#include "harness/base/mistake.h"
#include "harness/doctor/examination.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/secret_patterns.h"

namespace ikbench::app {
namespace {

/// Another process's secrets are not in our environment, where the redactor looks for them.
Json redacted(Json report, const Json& environment) {
  std::map<std::string, std::string> secrets;
  Json variables = lookup(report, "variables");
  for (const auto& [name, value] : members_of(environment)) {
    if (name == "HOME" && !lookup(report, "process").is_null()) secrets[name] = as_text(value);
    if (!evidence::is_secret_variable(name)) continue;
    secrets[name] = as_text(value);
    if (find_member(variables, name) != nullptr) variables[name] = evidence::kRedacted;
  }
  report["variables"] = std::move(variables);
  return evidence::Redactor(secrets).tree(std::move(report));
}

}  // namespace

Json examine_machine(const DoctorOptions& options, const Registry& registry) {
  const Seconds timeout(parse_quantity(options.timeout, kTime).value);
  if (timeout <= Seconds(0)) throw Mistake("--timeout must be above zero", "write it as in 20s");
  if (options.pid && !std::filesystem::exists(fmt::format("/proc/{}", *options.pid)))
    throw Mistake(fmt::format("there is no process {}", *options.pid),
                  "give a running server's id");
  const doctor::Answers answers = doctor::examine(registry, options.pid, timeout);
  const Json report = redacted(doctor::diagnose(answers, registry),
                               lookup(answers.at("software").facts, "environment"));
  return overlay({{"schema", "ikbench.doctor.v1"}, {"version", version()}}, report);
}

}  // namespace ikbench::app
