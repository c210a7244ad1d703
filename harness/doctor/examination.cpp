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

Answer ask(const std::string& name, const Value& argument, Seconds timeout) {
  const runner::Deadline deadline(timeout);
  Value request = runner::request_for(runner::Step::Probe);
  request.set("name", name);
  request.set("argument", argument);
  Answer answer;
  try {
    answer.facts = runner::Worker().call(request, deadline).body["answer"];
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
  return bus.facts.is_map() && std::ranges::any_of(bus.facts["gpus"].list(), [](const Value& gpu) {
           return gpu["vendor"] == Value("AMD");
         });
}

Value describe_backends(const Answers& answers) {
  Value::List backends;
  for (const auto& [name, answer] : answers) {
    if (!name.starts_with("backend ")) continue;
    backends.emplace_back(
        Value::Map{{"name", name.substr(name.find(' ') + 1)},
                   {"state", answer.failed            ? "broken"
                             : answer.facts.is_null() ? "absent"
                                                      : "ok"},
                   {"reason", text_or_null(answer.reason)},
                   {"library", answer.facts["library"]},
                   {"version", answer.facts["version"]},
                   {"devices", answer.facts.is_null() ? Value::List() : answer.facts["devices"]}});
  }
  return backends;
}

Value describe_workloads(const Answers& answers, const Registry& registry) {
  Value::List workloads;
  for (const std::string& name : registry.names()) {
    const Answer& answer = answers.at("workload " + name);
    const auto text = [&](const char* key) {
      return answer.facts[key].text_or_none().value_or("");
    };
    workloads.emplace_back(Value::Map{{"name", name},
                                      {"can_run", answer.facts["can_run"] == Value(true)},
                                      {"note", text_or_null(answer.reason + text("note"))},
                                      {"fix", text_or_null(text("fix"))}});
  }
  return workloads;
}

Value describe_probes(const Answers& answers) {
  Value::List probes;
  for (const auto& [name, answer] : answers) {
    probes.emplace_back(Value::Map{{"name", name},
                                   {"seconds", answer.time.count()},
                                   {"failed", answer.failed},
                                   {"reason", text_or_null(answer.reason)}});
  }
  return probes;
}

Value list_or_empty(const Value& value) {
  return value.is_null() ? Value::List() : value;
}

}  // namespace

Answers examine(const Registry& registry, std::optional<int> pid, Seconds timeout) {
  std::map<std::string, std::shared_future<Answer>> asked;
  const auto start = [&](const std::string& name, const Value& argument = {}) {
    const std::string key = argument.is_text() ? name + " " + argument.text() : name;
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

Value diagnose(const Answers& answers, const Registry& registry) {
  const Value& nvidia = nvidia_facts(answers);
  const Value& bus = answers.at("bus").facts;
  const Value& software = answers.at("software").facts;
  Value report = Value::Map{
      {"platform", answers.at("platform").facts},
      {"drivers",
       Value::Map{{"nvidia", nvidia["driver"]},
                  {"cuda", nvidia["cuda"].is_null() ? answers.at("backend cuda").facts["version"]
                                                    : nvidia["cuda"]},
                  {"kernel_module", bus["module"]}}},
      {"devices", describe_devices(answers)},
      {"routes", list_or_empty(nvidia["routes"])},
      {"device_nodes", list_or_empty(bus["nodes"])},
      {"backends", describe_backends(answers)},
      {"workloads", describe_workloads(answers, registry)},
      {"process", software["process"]},
      {"libraries", list_or_empty(software["libraries"])},
      {"packages", list_or_empty(software["packages"])},
      {"tools", list_or_empty(answers.at("tools").facts)},
      {"variables", software["variables"].is_null() ? Value::Map() : software["variables"]},
      {"probes", describe_probes(answers)}};
  const bool unsure = !report["device_nodes"].list().empty() || answers.at("bus").failed ||
                      answers.at("backend cuda").failed || answers.at("backend hip").failed;
  const Value findings = findings_in(report, answers);
  const bool healthy = std::ranges::none_of(
      findings.list(), [](const Value& finding) { return finding["level"] == Value("problem"); });
  const Value::Map head{{"healthy", healthy},
                        {"gpus", !report["devices"].list().empty() ? "found"
                                 : unsure                          ? "unknown"
                                                                   : "none"},
                        {"findings", findings}};
  report.map().insert(report.map().begin(), head.begin(), head.end());
  return report;
}

}  // namespace ikbench::doctor
