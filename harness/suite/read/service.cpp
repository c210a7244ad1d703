#include "harness/suite/read/service.h"

#include "harness/base/json.h"
#include "harness/base/lists.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"
#include "harness/types/service.h"

namespace ikbench::suite {
namespace {

std::vector<ParameterSpec> service_specs() {
  return {{.name = "run", .type = ParameterType::Command},
          {.name = "env", .type = ParameterType::Environment},
          {.name = "ready"},
          {.name = "timeout",
           .type = ParameterType::Duration,
           .default_value = "10min",
           .minimum = 1e-3,
           .maximum = 24 * 3600},
          {.name = "port", .type = ParameterType::Integer, .minimum = 1, .maximum = 65535}};
}

NodePtr mark(const std::string& name, std::string text, const Location& location) {
  return finish({.kind = Node::Kind::Scalar,
                 .text = std::move(text),
                 .unresolved = "${" + name + "}",
                 .location = location,
                 .resolved = true});
}

}  // namespace

void gather_service(const NodePtr& written, Scope& scope, NamedNodes& keys,
                    Diagnostics& diagnostics) {
  const NodePtr node = scope.unwrap(written);
  if (!node) return;
  for (const auto& [key, value] : as_entries(node, "`service`", "{run: ./server, ready: /health}"))
    keys.emplace(key->text, value);
  check_keys(*node, kServiceKeys, "a service", diagnostics);
}

NamedNodes service_variables(const Location& location) {
  return {{"service.port", mark("service.port", std::string(kPortMark), location)},
          {"service.url", mark("service.url", service_url(), location)}};
}

Setting read_service(const NamedNodes& keys, const Node& owner, Scope& scope) {
  if (!keys.contains("run"))
    throw SuiteMistake(owner, "this benchmark's service has no `run`", "add the server's command");
  Setting service{Json{{"url", service_url()}}, Json::object()};
  for (const ParameterSpec& spec : service_specs()) {
    const auto written = keys.find(spec.name);
    if (written == keys.end() && !spec.default_value) continue;
    const Setting setting = written == keys.end()
                                ? default_of(spec, owner.location)
                                : convert(spec, *resolve_parameter(spec, written->second, scope));
    service.actual[spec.name] = setting.actual;
    service.shown[spec.name] = setting.shown;
  }
  const std::optional<std::string> ready = optional_text(service.actual, "ready");
  if (ready && ready->starts_with('/')) {
    service.actual["ready"] = service_url() + *ready;
  } else if (ready && !is_http_url(*ready)) {
    throw SuiteMistake(*keys.at("ready"), "`ready` must be a URL, or a path on the service's own",
                       "write it as in /health");
  }
  // If it cannot learn our port, we would wait in vain for it to listen there.
  const auto is_told = [&](const char* key) {
    return with_port(lookup(service.actual, key), 0) != lookup(service.actual, key);
  };
  if (!keys.contains("port") && (!ready || is_told("ready")) && !is_told("run") &&
      !is_told("env")) {
    throw SuiteMistake(*keys.at("run"), "this command is never told which port to listen on",
                       "pass it ${service.port}, or name its own with `port`");
  }
  return service;
}

void group_by_service(std::vector<PlannedCase>& cases, bool has_variants) {
  std::optional<PlannedCase> first_variant;
  const auto service_of = [&](const PlannedCase& planned) {
    if (!has_variants || !first_variant || !are_variants(*first_variant, planned))
      first_variant = planned;
    return canonical_json(lookup(first_variant->settings.actual, kService));
  };
  for (auto& group : group_by(std::exchange(cases, {}), service_of))
    append(cases, std::move(group));
}

}  // namespace ikbench::suite
