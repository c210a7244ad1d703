// Usage: store_draft FOLDER
// Stores a record with the kind, identity and data in the JSON on standard input, and prints its
// id.

#include <cstdint>
#include <cstdio>
#include <exception>

#include "harness/base/json.h"
#include "harness/evidence/store.h"
#include "harness/os/descriptor.h"

int main(int argc, char** argv) {
  using namespace ikbench;
  if (argc != 2) return 2;
  try {
    const Json given = parse_json(read_file("/dev/stdin", SIZE_MAX));
    evidence::Store store(argv[1], {.tool_version = "1.2.3"}, evidence::Redactor());
    const auto sealed = store.seal({
        .kind = as_text(given, "kind"),
        .claim_class = "observed",
        .identity = lookup(given, "identity"),
        .metrics = {{.name = "time", .value = 0.25, .n = 3, .has_interval = true, .low = 0.125},
                    {.name = "bandwidth"}},
        .artifacts = {{.name = "output.txt", .content = "done\n", .role = "log"}},
        .missing = {"bandwidth"},
        .data = lookup(given, "data"),
    });
    store.write(sealed);
    std::puts(sealed.id().c_str());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
