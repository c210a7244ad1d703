#include "harness/app/environment_digests.h"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>

#include "harness/analysis/comparability.h"
#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/value_digest.h"
#include "harness/os/environment.h"
#include "harness/os/files.h"
#include "harness/os/process/program.h"
#include "harness/os/system_files.h"
#include "harness/platform/host.h"
#include "harness/types/service.h"

namespace ikbench::app {
namespace {

using analysis::differ;
using analysis::note;
using Changes = std::vector<std::string>;

std::string digest_of_host() {
  const auto line = [](const char* path) { return read_line(system_path(path)).value_or(""); };
  return sha256_of("ikbench " + line("/etc/machine-id") + " " + line("/proc/sys/kernel/hostname"));
}

/// Records have only their names, and CUDA_VISIBLE_DEVICES decides which GPU is device 0.
std::string digest_of_variables() {
  std::set<std::string> entries;
  for (const std::string& entry : own_environment()) {
    const std::string name = split(entry, '=').front();
    if (platform::bears_on_speed(name) && !evidence::is_secret_key(name)) entries.emplace(entry);
  }
  return sha256_of(join({entries.begin(), entries.end()}, "\n"));
}

class Programs {
 public:
  void add(const Json& run, const Json& env) {
    if (run.is_object()) add_scripts(run);
    if (!run.is_object() ||
        !seen_
             .insert(canonical_json(Json::array(
                 {as_list(run, "arguments").at(0), lookup(run, "folder"), lookup(env, "PATH")})))
             .second) {
      return;
    }
    try {
      const process::Program program = process::find_program(run, env);
      hashes_[program.name] += digests_.sha256(program.path).value_or("");
    } catch (const std::runtime_error&) {
      return;  // Its case will say that it is missing.
    }
  }

  Json hashes() const { return Json::object_t(hashes_.begin(), hashes_.end()); }

 private:
  /// By their endings, since any other file among the arguments may be one that it writes.
  void add_scripts(const Json& run) {
    static const std::set<std::string> endings{".py", ".sh", ".bash", ".js",
                                               ".rb", ".pl", ".lua",  ".jl"};
    for (const Json& word : as_list(run, "arguments")) {
      const std::filesystem::path path =
          std::filesystem::path(as_text(run, "folder")) / as_text(word);
      if (endings.contains(path.extension()) && seen_.insert(path).second && is_file(path))
        hashes_[path] = digests_.sha256(path).value_or("");
    }
  }

  std::set<std::string> seen_;
  process::ProgramDigests digests_;
  std::map<std::string, std::string> hashes_;
};

/// A comment added above a gate, or another spelling of the suite's path, changes nothing.
Json without_positions(Json gates) {
  for (Json& gate : as_list(gates)) {
    for (const char* key : {"file", "line", "column"}) gate[key] = nullptr;
  }
  return gates;
}

/// The circumstances tell of a changed variable, in words that name the cause.
Json without_digests(Json cases) {
  for (Json& planned : as_list(cases)) {
    as_map(planned["parameters"]).erase(evidence::kValueDigests);
  }
  return cases;
}

void note_suite(Changes& changes, const Opening& then, const Opening& now) {
  const Json& before = lookup(then.plan, "data");
  const Json& after = lookup(now.plan, "data");
  note(changes, "the labels", lookup(before, "labels"), lookup(after, "labels"));
  // A run that an earlier release began has none.
  if (!lookup(before, "revision").is_null())
    note(changes, "the commit", lookup(before, "revision", "commit"),
         lookup(after, "revision", "commit"));
  if (as_list(before, "cases").size() != as_list(after, "cases").size()) {
    note(changes, "the number of cases", as_list(before, "cases").size(),
         as_list(after, "cases").size());
  } else if (differ(without_digests(lookup(before, "cases")),
                    without_digests(lookup(after, "cases"))) ||
             differ(lookup(before, "benchmarks"), lookup(after, "benchmarks"))) {
    changes.emplace_back("the suite's benchmarks have changed");
  } else if (differ(without_positions(lookup(before, "gates")),
                    without_positions(lookup(after, "gates")))) {
    changes.emplace_back("the suite's gates have changed");
  } else if (differ(lookup(then.digests, "settings"), lookup(now.digests, "settings"))) {
    changes.emplace_back("a path or an environment variable that the suite uses has changed");
  } else if (differ(lookup(then.digests, "programs"), lookup(now.digests, "programs"))) {
    changes.emplace_back("a program that the suite runs has changed");
  }
}

void note_machine(Changes& changes, const Opening& then, const Opening& now) {
  if (differ(lookup(then.digests, "host"), lookup(now.digests, "host")))
    changes.emplace_back("it ran on another machine");
  if (differ(lookup(then.digests, "variables"), lookup(now.digests, "variables")))
    changes.emplace_back("a variable such as CUDA_VISIBLE_DEVICES or OMP_NUM_THREADS has changed");
  note(changes, "ikbench's version", lookup(then.environment, "provenance", "tool_version"),
       lookup(now.environment, "provenance", "tool_version"));
  for (const auto& [key, value] : as_map(now.environment, "data"))
    note(changes, fmt::format("the machine's `{}`", key), lookup(then.environment, "data", key),
         value);
  for (const Json& after : as_list(now.environment, "metrics")) {
    for (const Json& before : as_list(then.environment, "metrics")) {
      const double was = optional_number(before, "value").value_or(0);
      // The kernel keeps a slightly different share of the memory at each boot.
      const double slack = lookup(after, "name") == "memory" ? 0.01 * was : 0;
      if (lookup(before, "name") == lookup(after, "name") &&
          std::abs(optional_number(after, "value").value_or(0) - was) > slack) {
        note(changes, fmt::format("the machine's `{}`", as_text(after, "name")),
             lookup(before, "value"), lookup(after, "value"));
      }
    }
  }
}

}  // namespace

Json environment_digests(const Plan& plan, const Registry& registry) {
  const evidence::Redactor redactor;
  std::string settings;
  for (const PlannedBenchmark& benchmark : plan.benchmarks)
    settings += canonical_json(redactor.tree(benchmark.settings.actual));
  // The redactor is wary enough to take TOKENIZER_DIR for a secret.
  for (const auto& [name, value] : plan.environment) {
    if (!evidence::is_secret_key(name)) settings += canonical_json(value);
  }
  Programs programs;
  for (const PlannedCase& planned : plan.cases) {
    settings += canonical_json(redactor.tree(planned.settings.actual));
    const Json parameters = plan.parameters_of(planned);
    programs.add(lookup(parameters, kService, "run"), lookup(parameters, kService, "env"));
    const Workload& workload = *registry.find(plan.benchmarks[planned.benchmark].workload);
    for (const ParameterSpec& spec : workload.declaration().parameters) {
      if (spec.type == ParameterType::Command)
        programs.add(lookup(parameters, spec.name), lookup(parameters, "env"));
    }
  }
  return Json{{"suites", sha256_of(canonical_json(plan.suites))},
              {"host", digest_of_host()},
              {"settings", sha256_of(settings)},
              {"variables", digest_of_variables()},
              {"programs", sha256_of(canonical_json(programs.hashes()))}};
}

Changes changes_between(const Opening& then, const Opening& now) {
  Changes changes;
  note_suite(changes, then, now);
  note_machine(changes, then, now);
  return changes;
}

}  // namespace ikbench::app
