#include "harness/platform/device/backend.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "harness/core/text.h"

namespace ikbench::platform {
namespace {

struct Loader {
  const char* key;
  const char* title;
  Backend (*load)();
};

constexpr Loader kLoaders[] = {
    {"cuda", "CUDA", load_cuda},
    {"hip", "HIP", load_hip},
    {"opencl", "OpenCL", load_opencl},
};

}  // namespace

Device& Backend::device(std::int64_t index) const {
  if (index < 0 || std::cmp_greater_equal(index, devices.size())) {
    throw Skip(fmt::format("there is no device {}: {} shows {}, numbered from 0", index, title,
                           count_of(devices.size(), "device")));
  }
  return *devices[static_cast<std::size_t>(index)];
}

Backend load_backend(std::string_view key) {
  const Loader* loader = std::ranges::find(kLoaders, key, &Loader::key);
  if (loader == std::end(kLoaders)) throw std::logic_error("there is no such back end");
  try {
    Backend backend = loader->load();
    backend.key = loader->key;
    backend.title = loader->title;
    return backend;
  } catch (const OutOfMemory& shortage) {
    // As a Skip, it would make a driver that cannot start pass for a machine without a GPU.
    throw std::runtime_error(shortage.what());
  }
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names{kAutomaticBackend};
  for (const Loader& loader : kLoaders) names.emplace_back(loader.key);
  return names;
}

BackendChoice Backends::choose(std::string_view name) {
  const bool automatic = name == kAutomaticBackend;
  std::vector<std::string> passed_over;
  for (const auto& [key, title, load] : kLoaders) {
    if (!automatic && name != key) continue;
    if (!loaded_.contains(key) && !absent_.contains(key)) {
      try {
        loaded_.emplace(key, load_backend(key));
      } catch (const Skip& absence) {
        absent_.emplace(key, absence.what());
      }
    }
    if (loaded_.contains(key)) return {loaded_.at(key), automatic, passed_over};
    passed_over.push_back(fmt::format("{}: {}", title, absent_.at(key)));
  }
  throw Skip(fmt::format("no device ({})", join(passed_over, "; ")));
}

}  // namespace ikbench::platform
