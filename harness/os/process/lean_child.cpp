#include "harness/os/process/lean_child.h"

#include <fcntl.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

namespace ikbench::process {
namespace {

/// The child runs this binary's code, syscall() and whatever stands in for it, and sets errno,
/// which the dynamic loader may have put among its own data.
bool child_needs(const dl_phdr_info& object) {
  const std::string_view name = object.dlpi_name;
  if (name.find('/') == std::string_view::npos || name.find("/libc.") != std::string_view::npos ||
      object.dlpi_addr == ::getauxval(AT_BASE)) {
    return true;
  }
  return std::ranges::any_of(std::span(object.dlpi_phdr, object.dlpi_phnum), [&](const auto& part) {
    const auto holds = [&](auto* function) {
      return reinterpret_cast<std::uintptr_t>(function) - object.dlpi_addr - part.p_vaddr <
             part.p_memsz;
    };
    return holds(&::syscall) || holds(&start_child);
  });
}

int withhold(dl_phdr_info* object, std::size_t /*size*/, void* /*data*/) {
  if (child_needs(*object)) return 0;
  const auto page = static_cast<std::uintptr_t>(::getpagesize());
  for (const auto& part : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (part.p_type != PT_LOAD) continue;
    const std::uintptr_t start = object->dlpi_addr + part.p_vaddr;
    ::madvise(reinterpret_cast<void*>(start - start % page), part.p_memsz + start % page,
              MADV_DONTFORK);
  }
  return 0;
}

}  // namespace

void withhold_libraries_from_children() {
  // What a preloaded library would go on to call is unknown.
  if (std::getenv("LD_PRELOAD") == nullptr) ::dl_iterate_phdr(withhold, nullptr);
}

// A sanitizer's library is withheld like any other.
__attribute__((no_sanitize("address", "undefined", "thread"))) pid_t
start_child(const ChildPlan& plan, ChildNote& note) {
  // Found now, as syscall() is below: looking a symbol up would read the withheld libraries.
  int* volatile const error = &errno;
  // Not fork(), which runs the libraries' handlers. Nor vfork(), whose child counts our memory.
  const long child = ::syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L);
  if (child != 0) return static_cast<pid_t>(child);

  const long input = ::syscall(SYS_openat, AT_FDCWD, plan.input, O_RDONLY | O_CLOEXEC);
  if (input >= 0 && ::syscall(SYS_setpgid, 0, 0) == 0 &&
      ::syscall(SYS_dup3, input, STDIN_FILENO, 0) >= 0 &&
      ::syscall(SYS_dup3, plan.out, STDOUT_FILENO, 0) >= 0 &&
      ::syscall(SYS_dup3, plan.err, STDERR_FILENO, 0) >= 0 &&
      ::syscall(SYS_chdir, plan.folder) == 0) {
    // The first write faults the note's page in, which is not the program's time.
    note.error = 0;
    ::syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &note.start);
    ::syscall(SYS_execve, plan.path, plan.arguments, plan.environment);
  }
  note.error = *error;
  for (;;) ::syscall(SYS_exit_group, 127);
}

}  // namespace ikbench::process
