#include "harness/platform/device/hiprtc.h"

#include <fmt/format.h>
#include <kernel_text.h>

#include <mutex>

#include "harness/base/text.h"
#include "harness/platform/device/device.h"

namespace ikbench::platform::hiprtc {
namespace {

std::string read_output(Program program, const auto& measure, const auto& read) {
  std::size_t size = 0;
  if (measure(program, &size) != kSuccess) return "";
  std::string output(size, '\0');
  return size > 0 && read(program, output.data()) == kSuccess ? output : "";
}

}  // namespace

std::string compile_kernels(int major_version) {
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const std::string name = fmt::format("libhiprtc.so.{}", major_version);
  const Api api{SharedLibrary({name, "/opt/rocm/lib/" + name})};
  Program program = nullptr;
  Status status = api.create(&program, kKernelSource, "kernels.hip", 0, nullptr, nullptr);
  if (status != kSuccess)
    throw std::runtime_error(fmt::format("hiprtcCreateProgram failed with error {}", status));
  const Handle owner(program, [&api](Program owned) { api.destroy.if_present(&owned); });
  const char* options[] = {"-O3"};
  status = api.compile(program, 1, options);
  std::string code = status == kSuccess ? read_output(program, api.code_size, api.code) : "";
  if (!code.empty()) return code;
  const std::string log = read_output(program, api.log_size, api.log);
  throw Skip(fmt::format("hiprtc did not compile our kernels (error {}): {}", status,
                         shorten(printable(log), 500)));
}

}  // namespace ikbench::platform::hiprtc
