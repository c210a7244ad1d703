#include "harness/app/environment_digests.h"

#include <fmt/format.h>

#include <unistd.h>

#include <cmath>
#include <filesystem>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/secret_names.h"
#include "harness/evidence/value_digest.h"
#include "harness/os/environment.h"
#include "harness/os/process/program.h"
#include "harness/os/system_files.h"
#include "harness/platform/host.h"
#include "harness/types/service.h"

namespace ikbench::app {
namespace {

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
  void add(const Value& run, const Value& env) {
    if (run.is_map()) add_scripts(run);
    if (!run.is_map() || !seen_
                              .insert(canonical_json(Value::List{run["arguments"].list().at(0),
                                                                 run["folder"], env["PATH"]}))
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

  Value hashes() const { return Value::Map(hashes_.begin(), hashes_.end()); }

 private:
  /// By their endings, since any other file among the arguments may be one that it writes.
  void add_scripts(const Value& run) {
    static const std::set<std::string> endings{".py", ".sh", ".bash", ".js",
                                               ".rb", ".pl", ".lua",  ".jl"};
    for (const Value& word : run["arguments"].list()) {
      const std::filesystem::path path = std::filesystem::path(run["folder"].text()) / word.text();
      std::error_code absent;
      if (endings.contains(path.extension()) && seen_.insert(path).second &&
          std::filesystem::is_regular_file(path, absent))
        hashes_[path] = digests_.sha256(path).value_or("");
    }
  }

  std::set<std::string> seen_;
  process::ProgramDigests digests_;
  std::map<std::string, std::string> hashes_;
};

bool differ(const Value& then, const Value& now) {
  return canonical_json(then) != canonical_json(now);
}

void note(Changes& changes, std::string_view what, const Value& then, const Value& now) {
  const auto show = [](const Value& value) {
    return shorten(value.is_text() ? value.text() : canonical_json(value), 60);
  };
  if (differ(then, now))
    changes.push_back(fmt::format("{} was {}, is {}", what, show(then), show(now)));
}

/// A comment added above a gate, or another spelling of the suite's path, changes nothing.
Value without_positions(Value gates) {
  for (Value& gate : gates.list()) {
    for (const char* key : {"file", "line", "column"}) gate.set(key, nullptr);
  }
  return gates;
}

/// The circumstances tell of a changed variable, in words that name the cause.
Value without_digests(Value cases) {
  for (Value& planned : cases.list()) {
    Value parameters = planned["parameters"];
    std::erase_if(parameters.map(),
                  [](const auto& each) { return each.first == evidence::kValueDigests; });
    planned.set("parameters", std::move(parameters));
  }
  return cases;
}

void note_suite(Changes& changes, const Opening& then, const Opening& now) {
  const Value& before = then.plan["data"];
  const Value& after = now.plan["data"];
  note(changes, "the labels", before["labels"], after["labels"]);
  if (before["cases"].list().size() != after["cases"].list().size()) {
    note(changes, "the number of cases", before["cases"].list().size(),
         after["cases"].list().size());
  } else if (differ(without_digests(before["cases"]), without_digests(after["cases"])) ||
             differ(before["benchmarks"], after["benchmarks"])) {
    changes.emplace_back("the suite's benchmarks have changed");
  } else if (differ(without_positions(before["gates"]), without_positions(after["gates"]))) {
    changes.emplace_back("the suite's gates have changed");
  } else if (differ(then.digests["settings"], now.digests["settings"])) {
    changes.emplace_back("a path or an environment variable that the suite uses has changed");
  } else if (differ(then.digests["programs"], now.digests["programs"])) {
    changes.emplace_back("a program that the suite runs has changed");
  }
}

void note_machine(Changes& changes, const Opening& then, const Opening& now) {
  if (differ(then.digests["host"], now.digests["host"]))
    changes.emplace_back("it ran on another machine");
  if (differ(then.digests["variables"], now.digests["variables"]))
    changes.emplace_back("a variable such as CUDA_VISIBLE_DEVICES or OMP_NUM_THREADS has changed");
  note(changes, "ikbench's version", then.environment["provenance"]["tool_version"],
       now.environment["provenance"]["tool_version"]);
  for (const auto& [key, value] : now.environment["data"].map())
    note(changes, fmt::format("the machine's `{}`", key), then.environment["data"][key], value);
  for (const Value& after : now.environment["metrics"].list()) {
    for (const Value& before : then.environment["metrics"].list()) {
      const double was = before["value"].number_or_none().value_or(0);
      // The kernel keeps a slightly different share of the memory at each boot.
      const double slack = after["name"] == Value("memory") ? 0.01 * was : 0;
      if (before["name"] == after["name"] &&
          std::abs(after["value"].number_or_none().value_or(0) - was) > slack) {
        note(changes, fmt::format("the machine's `{}`", after["name"].text()), before["value"],
             after["value"]);
      }
    }
  }
}

}  // namespace

Value environment_digests(const Plan& plan, const Registry& registry) {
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
    const Parameters parameters = plan.parameters_of(planned);
    programs.add(parameters[kService]["run"], parameters[kService]["env"]);
    const Workload& workload = *registry.find(plan.benchmarks[planned.benchmark].workload);
    for (const ParameterSpec& spec : workload.declaration().parameters) {
      if (spec.type == ParameterType::Command)
        programs.add(parameters[spec.name], parameters["env"]);
    }
  }
  return Value::Map{{"suites", sha256_of(canonical_json(plan.suites))},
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
