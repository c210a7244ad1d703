// A fake libhiprtc. It compiles nothing: the fake HIP runs the shipped PTX in place of its output.
// test_kernels.py gives the source to the real one.

#include <cstring>
#include <string>

#include "tests/fake_drivers/handles.h"

using namespace fake;

namespace {

constexpr int kInvalidProgram = 4;
constexpr int kCompilationFailed = 6;
constexpr char kCode[] = "code object";

struct Program {
  std::string source;
  bool is_compiled = false;
};

Handles<Program> programs(kInvalidProgram);

}  // namespace

extern "C" {

int hiprtcCreateProgram(void** program, const char* source, const char* /*name*/, int /*headers*/,
                        const char** /*texts*/, const char** /*names*/) {
  return status_of([&] { *program = programs.add({source}); });
}

int hiprtcCompileProgram(void* program, int /*count*/, const char** /*options*/) {
  return status_of([&] {
    require(programs.at(program).source.find("__HIPCC_RTC__") != std::string::npos,
            kCompilationFailed);
    programs.at(program).is_compiled = true;
  });
}

int hiprtcGetProgramLogSize(void* /*program*/, std::size_t* size) {
  *size = 0;
  return kSuccess;
}

int hiprtcGetCodeSize(void* program, std::size_t* size) {
  return status_of([&] {
    require(programs.at(program).is_compiled, kInvalidProgram);
    *size = sizeof kCode;
  });
}

int hiprtcGetCode(void* /*program*/, char* code) {
  std::memcpy(code, kCode, sizeof kCode);
  return kSuccess;
}

int hiprtcDestroyProgram(void** program) {
  return status_of([&] { programs.remove(*program); });
}

}  // extern "C"
