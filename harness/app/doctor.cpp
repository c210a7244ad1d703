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
Value redacted(Value report, const Value& environment) {
  std::map<std::string, std::string> secrets;
  Value variables = report["variables"];
  for (const auto& [name, value] : environment.is_map() ? environment.map() : Value::Map()) {
    if (name == "HOME" && !report["process"].is_null()) secrets[name] = value.text();
    if (!evidence::is_secret_variable(name)) continue;
    secrets[name] = value.text();
    if (variables.find(name) != nullptr) variables.set(name, evidence::kRedacted);
  }
  report.set("variables", std::move(variables));
  return evidence::Redactor(secrets).tree(std::move(report));
}

}  // namespace

Value examine_machine(const DoctorOptions& options, const Registry& registry) {
  const Seconds timeout(parse_quantity(options.timeout, kTime).value);
  if (timeout <= Seconds(0)) throw Mistake("--timeout must be above zero", "write it as in 20s");
  if (options.pid && !std::filesystem::exists(fmt::format("/proc/{}", *options.pid)))
    throw Mistake(fmt::format("there is no process {}", *options.pid),
                  "give a running server's id");
  const doctor::Answers answers = doctor::examine(registry, options.pid, timeout);
  Value report =
      redacted(doctor::diagnose(answers, registry), answers.at("software").facts["environment"]);
  const Value::Map head{{"schema", "ikbench.doctor.v1"}, {"version", version()}};
  report.map().insert(report.map().begin(), head.begin(), head.end());
  return report;
}

}  // namespace ikbench::app
