#include "harness/suite/expand/base_tree.h"

#include "harness/types/service.h"

namespace ikbench::suite {

void move_to_base(Expanded& expanded, const BaseTree& tree) {
  Benchmark& benchmark = expanded.benchmark;
  if (!benchmark.is_against) return;
  const ParameterSpec command{.type = ParameterType::Command};
  for (std::vector<Json>* steps : {&benchmark.planned.setup, &benchmark.planned.teardown}) {
    if (!steps->empty()) steps->push_back(tree.relocate(command, steps->front()));
  }
  for (PlannedCase& planned : expanded.cases) {
    if (variant_of(planned) != kBaseVariant) continue;
    const Json parameters = expanded.parameters_of(planned);
    Json& moved = planned.settings.actual;
    for (const ParameterSpec& spec : benchmark.workload->declaration().parameters) {
      if (Json value = tree.relocate(spec, lookup(parameters, spec.name)); !value.is_null())
        moved[spec.name] = std::move(value);
    }
    if (lookup(moved, kService).is_null()) continue;
    Json& service = moved[kService];
    service["run"] = tree.relocate(command, service["run"]);
    if (Json env = tree.relocate({.type = ParameterType::Environment}, lookup(service, "env"));
        !env.is_null())
      service["env"] = std::move(env);
  }
}

}  // namespace ikbench::suite
