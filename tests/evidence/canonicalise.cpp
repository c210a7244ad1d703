// Prints the canonical form of the JSON on standard input, for comparison with other writers.

#include <cstdint>
#include <cstdio>
#include <exception>

#include "harness/base/json.h"
#include "harness/os/descriptor.h"

int main() {
  using namespace ikbench;
  try {
    write_all(1, canonical_json(parse_json(read_file("/dev/stdin", SIZE_MAX))), "the output");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
