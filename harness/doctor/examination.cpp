#include "harness/doctor/examination.h"

#include <algorithm>
#include <future>

#include "harness/doctor/devices.h"
#include "harness/doctor/findings.h"
#include "harness/platform/device/backend.h"
#include "harness/runner/messages.h"
#include "harness/runner/worker.h"

namespace ikbench::doctor {
namespace {

Answer ask(const std::string& name, const Json& argument, Seconds timeout) {
  const runner::Deadline deadline(timeout);
  Json request = runner::request_for(runner::Step::Probe);
  request["name"] = name;
  request["argument"] = argument;
  Answer answer;
  try {
    answer.facts = lookup(runner::Worker().call(request, deadline).body, "answer");
  } catch (const std::exception& error) {
    const auto* ended = dynamic_cast<const runner::CaseEnded*>(&error);
    answer.failed = ended == nullptr || ended->status() != Status::Skipped;
    answer.reason = deadline.left() > Seconds(0)
                        ? error.what()
                        : "it gave no answer in " + spell_quantity(timeout.count(), kTime);
  }
  answer.time = timeout - deadline.left();
  return answer;
}

bool has_amd_gpu(const Answer& bus) {
  return std::ranges::any_of(items_of(lookup(bus.facts, "gpus")),
                             [](const Json& gpu) { return lookup(gpu, "vendor") == "AMD"; });
}

Json describe_backends(const Answers& answers) {
  Json::array_t backends;
  for (const auto& [name, answer] : answers) {
    if (!name.starts_with("backend ")) continue;
    backends.emplace_back(Json{{"name", name.substr(name.find(' ') + 1)},
                               {"state", answer.failed            ? "broken"
                                         : answer.facts.is_null() ? "absent"
                                                                  : "ok"},
                               {"reason", text_or_null(answer.reason)},
                               {"library", lookup(answer.facts, "library")},
                               {"version", lookup(answer.facts, "version")},
                               {"devices", items_of(lookup(answer.facts, "devices"))}});
  }
  return backends;
}

Json describe_workloads(const Answers& answers, const Registry& registry) {
  Json::array_t workloads;
  for (const std::string& name : registry.names()) {
    const Answer& answer = answers.at("workload " + name);
    const auto text = [&](const char* key) {
      return optional_text(answer.facts, key).value_or("");
    };
    workloads.emplace_back(Json{{"name", name},
                                {"can_run", lookup(answer.facts, "can_run") == true},
                                {"note", text_or_null(answer.reason + text("note"))},
                                {"fix", text_or_null(text("fix"))}});
  }
  return workloads;
}

Json describe_probes(const Answers& answers) {
  Json::array_t probes;
  for (const auto& [name, answer] : answers) {
    probes.emplace_back(Json{{"name", name},
                             {"seconds", answer.time.count()},
                             {"failed", answer.failed},
                             {"reason", text_or_null(answer.reason)}});
  }
  return probes;
}

}  // namespace

Answers examine(const Registry& registry, std::optional<int> pid, Seconds timeout) {
  std::map<std::string, std::shared_future<Answer>> asked;
  const auto start = [&](const std::string& name, const Json& argument = {}) {
    const std::string key = argument.is_string() ? name + " " + as_text(argument) : name;
    asked[key] = std::async(std::launch::async, ask, name, argument, timeout);
  };
  for (const char* name : {"nvml", "bus", "platform", "tools"}) start(name);
  start("software", pid);
  for (const std::string& name : platform::backend_names()) {
    if (name != platform::kAutomaticBackend) start("backend", name);
  }
  for (const std::string& name : registry.names()) start("workload", name);
  if (!has_amd_gpu(asked["bus"].get())) start("rocminfo");
  if (asked["nvml"].get().facts.is_null()) start("nvidia-smi");
  Answers answers;
  for (const auto& [key, answer] : asked) answers[key] = answer.get();
  return answers;
}

Json diagnose(const Answers& answers, const Registry& registry) {
  const Json& nvidia = nvidia_facts(answers);
  const Json& bus = answers.at("bus").facts;
  const Json& software = answers.at("software").facts;
  Json report{{"platform", answers.at("platform").facts},
              {"drivers", Json{{"nvidia", lookup(nvidia, "driver")},
                               {"cuda", lookup(nvidia, "cuda").is_null()
                                            ? lookup(answers.at("backend cuda").facts, "version")
                                            : lookup(nvidia, "cuda")},
                               {"kernel_module", lookup(bus, "module")}}},
              {"devices", describe_devices(answers)},
              {"routes", items_of(lookup(nvidia, "routes"))},
              {"device_nodes", items_of(lookup(bus, "nodes"))},
              {"backends", describe_backends(answers)},
              {"workloads", describe_workloads(answers, registry)},
              {"process", lookup(software, "process")},
              {"libraries", items_of(lookup(software, "libraries"))},
              {"packages", items_of(lookup(software, "packages"))},
              {"tools", items_of(answers.at("tools").facts)},
              {"variables", members_of(lookup(software, "variables"))},
              {"probes", describe_probes(answers)}};
  const bool unsure = !as_list(report, "device_nodes").empty() || answers.at("bus").failed ||
                      answers.at("backend cuda").failed || answers.at("backend hip").failed;
  const Json findings = findings_in(report, answers);
  const bool healthy = std::ranges::none_of(
      as_list(findings), [](const Json& finding) { return lookup(finding, "level") == "problem"; });
  const Json head{{"healthy", healthy},
                  {"gpus", !as_list(report, "devices").empty() ? "found"
                           : unsure                            ? "unknown"
                                                               : "none"},
                  {"findings", findings}};
  return overlay(head, report);
}

}  // namespace ikbench::doctor
