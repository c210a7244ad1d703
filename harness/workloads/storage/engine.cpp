#include "harness/workloads/storage/engine.h"

#include <fmt/format.h>
#include <ikbench/interface.h>

#include <system_error>

#include "harness/base/text.h"

namespace ikbench::storage {
namespace {

struct Kind {
  const char* name;
  std::unique_ptr<Engine> (*make)(int fd, unsigned depth);
};

constexpr Kind kKinds[] = {
    {"io_uring", make_io_uring}, {"libaio", make_libaio}, {"psync", make_psync}};

}  // namespace

std::vector<std::string> engine_choices() {
  std::vector<std::string> names{kAutoEngine};
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

Engines make_engines(const std::string& choice, int fd, unsigned depth, std::size_t count) {
  Engines engines;
  for (const Kind& kind : kKinds) {
    if (choice != kAutoEngine && choice != kind.name) continue;
    try {
      engines.name = kind.name;
      while (engines.queues.size() < count) engines.queues.push_back(kind.make(fd, depth));
      return engines;
    } catch (const std::system_error& error) {
      engines.queues.clear();
      engines.refusals.push_back(fmt::format("{} {}", kind.name, error.what()));
    }
  }
  throw Skip(join(engines.refusals, "; "));
}

}  // namespace ikbench::storage
