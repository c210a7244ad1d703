#pragma once

// HIP's run-time compiler. The tests check these declarations against hiprtc.h.

#include <cstddef>
#include <string>

#include "harness/platform/device/shared_library.h"

namespace ikbench::platform::hiprtc {

using Status = int;
using Program = void*;

inline constexpr Status kSuccess = 0;

struct Api {
  SharedLibrary library;

  Symbol<"hiprtcCreateProgram",
         Status(Program*, const char*, const char*, int, const char**, const char**)>
      create{library};
  Symbol<"hiprtcCompileProgram", Status(Program, int, const char**)> compile{library};
  Symbol<"hiprtcGetProgramLogSize", Status(Program, std::size_t*)> log_size{library};
  Symbol<"hiprtcGetProgramLog", Status(Program, char*)> log{library};
  Symbol<"hiprtcGetCodeSize", Status(Program, std::size_t*)> code_size{library};
  Symbol<"hiprtcGetCode", Status(Program, char*)> code{library};
  Symbol<"hiprtcDestroyProgram", Status(Program*)> destroy{library};
};

/// Our kernels as a code object for the thread's current device. Throws Skip if there is no
/// compiler for that version of the runtime, or it does not work.
std::string compile_kernels(int major_version);

}  // namespace ikbench::platform::hiprtc
