#include "harness/workloads/builtin.h"

namespace ikbench {

Registry builtin_workloads() {
  Registry registry;
  return registry;
}

}  // namespace ikbench
