#include "harness/app/version.h"

namespace ikbench::app {

const char* version() {
  return IKBENCH_VERSION;
}

}  // namespace ikbench::app
