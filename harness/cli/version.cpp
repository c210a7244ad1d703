#include "harness/cli/version.h"

namespace ikbench::cli {

const char* version() {
  return IKBENCH_VERSION;
}

}  // namespace ikbench::cli
