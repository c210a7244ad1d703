#include "harness/workloads/builtin.h"

#include "harness/services/service.h"
#include "harness/workloads/command/command.h"
#include "harness/workloads/device_copy/device_copy.h"
#include "harness/workloads/environment/environment.h"
#include "harness/workloads/gbench/gbench.h"
#include "harness/workloads/integrity/integrity.h"
#include "harness/workloads/memory/memory.h"
#include "harness/workloads/model/model.h"
#include "harness/workloads/pinned_limit/pinned_limit.h"
#include "harness/workloads/quality/quality.h"
#include "harness/workloads/serve/serve.h"
#include "harness/workloads/storage/storage.h"
#include "harness/workloads/tensor_trace/tensor_trace.h"
#include "harness/workloads/weights_load/weights_load.h"

namespace ikbench {

Registry builtin_workloads() {
  Registry registry;
  registry.add(make_memory_workload());
  registry.add(make_device_copy_workload());
  registry.add(make_pinned_limit_workload());
  registry.add(make_environment_workload());
  registry.add(make_command_workload());
  registry.add(make_gbench_workload());
  registry.add(make_storage_workload());
  registry.add(make_weights_load_workload());
  registry.add(make_serve_workload());
  registry.add(make_serve_capacity_workload());
  registry.add(make_serve_integrity_workload());
  registry.add(make_serve_quality_workload());
  registry.add(make_model_workload());
  registry.add(make_tensor_trace_workload());
  registry.start_service = start_service;
  return registry;
}

}  // namespace ikbench
