#include "harness/platform/device/shared_library.h"

#include <dlfcn.h>
#include <ikbench/interface.h>
#include <link.h>

#include <filesystem>

namespace ikbench::platform {
namespace {

std::string path_of(void* handle, const std::string& name) {
  link_map* map = nullptr;
  if (::dlinfo(handle, RTLD_DI_LINKMAP, static_cast<void*>(&map)) != 0) return name;
  std::error_code error;
  const auto resolved = std::filesystem::canonical(map->l_name, error);
  return error ? map->l_name : resolved.string();
}

}  // namespace

SharedLibrary::SharedLibrary(const std::vector<std::string>& names) {
  std::string reason = names.back() + " is not installed";
  for (const std::string& name : names) {
    handle_ = ::dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (handle_ != nullptr) {
      path_ = path_of(handle_, name);
      return;
    }
    // A library that is there but will not load, for want of another perhaps, is worth quoting.
    const std::string error = ::dlerror();
    if (!error.starts_with(name + ": cannot open")) reason = name + " does not load: " + error;
  }
  throw Skip(reason);
}

void* SharedLibrary::find(const char* symbol) const {
  return ::dlsym(handle_, symbol);
}

}  // namespace ikbench::platform
