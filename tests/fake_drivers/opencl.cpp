// A fake libOpenCL.so.1 with one platform of GPUs. OpenCL's calls are tested for real on PoCL;
// this adds what a CPU device has not: a PCI address and a link of known rate. Its kernels are the
// shipped PTX.

#include <array>
#include <cmath>
#include <cstring>

#include "tests/fake_drivers/handles.h"
#include "tests/fake_drivers/ptx.h"
#include "tests/fake_drivers/stream.h"

using namespace fake;

namespace {

using Uint = std::uint32_t;
using Flags = std::uint64_t;
using Size = std::size_t;

constexpr int kDeviceNotFound = -1;
constexpr int kAllocationFailure = -4;
constexpr int kOutOfResources = -5;
constexpr int kNoProfilingInfo = -7;
constexpr int kClInvalidValue = -30;
constexpr int kInvalidPlatform = -32;
constexpr int kClInvalidDevice = -33;
constexpr int kClInvalidContext = -34;
constexpr int kInvalidQueue = -36;
constexpr int kInvalidBuffer = -38;
constexpr int kInvalidProgram = -44;
constexpr int kNotBuilt = -45;
constexpr int kInvalidKernel = -48;
constexpr int kInvalidEvent = -58;
constexpr int kInvalidBufferSize = -61;

struct Queue {
  void* context;
  std::shared_ptr<Stream> stream;
  bool profiled;
};

struct Buffer {
  void* context;
  std::byte* address;
  bool on_host;
};

struct Event {
  Mark start;
  Mark end;
  bool profiled;
};

struct Call {
  const Kernel* kernel;
  std::vector<std::uint64_t> arguments;
};

/// Whether it is built.
Handles<bool> programs(kInvalidProgram);
Handles<Call> kernels(kInvalidKernel);
Handles<Gpu*> contexts(kClInvalidContext);
Handles<Queue> queues(kInvalidQueue);
Handles<Buffer> buffers(kInvalidBuffer);
Handles<Event> events(kInvalidEvent);

template <typename Body>
int opencl_status_of(const Body& body) {
  const int status = status_of(body);
  if (status == kOutOfMemory) return kAllocationFailure;
  if (status == kInvalidValue) return kClInvalidValue;
  return status > 0 ? kOutOfResources : status;
}

template <typename Body>
void* created_by(int* status_out, const Body& body) {
  void* created = nullptr;
  const int status = opencl_status_of([&] { created = body(); });
  if (status_out != nullptr) *status_out = status;
  return created;
}

Gpu& gpu_of(const void* device) {
  for (Gpu& gpu : machine().gpus) {
    if (&gpu == device) return gpu;
  }
  throw Refusal{kClInvalidDevice};
}

/// A quarter of the memory, the least that the specification allows.
std::uint64_t largest_buffer(const Gpu& gpu) {
  return static_cast<std::uint64_t>(gpu.memory / 4);
}

/// Where a query's answer goes.
struct Answer {
  Size room;
  void* out;
  Size* size_out;

  void give_bytes(const void* bytes, Size size) const {
    require(out == nullptr || room >= size, kInvalidValue);
    if (out != nullptr) std::memcpy(out, bytes, size);
    if (size_out != nullptr) *size_out = size;
  }
  template <typename T>
  void give(const T& value) const {
    give_bytes(&value, sizeof value);
  }
  void give(const std::string& text) const { give_bytes(text.c_str(), text.size() + 1); }
};

std::array<Uint, 4> pci_fields_of(const Gpu& gpu) {
  const auto field = [&gpu](std::size_t at) {
    return static_cast<Uint>(std::stoul(gpu.address.substr(at), nullptr, 16));
  };
  return {field(0), field(5), field(8), field(11)};
}

/// The kind, 1 for PCIe, is in the first word; the bus, device and function in the last three
/// bytes.
std::array<Uint, 6> amd_topology_of(const Gpu& gpu) {
  const auto [domain, bus, device, function] = pci_fields_of(gpu);
  return {1, 0, 0, 0, 0, bus << 8 | device << 16 | function << 24};
}

Region region_of(void* queue, void* handle, Size offset, Size size) {
  const Buffer& buffer = buffers.at(handle);
  require(buffer.context == queues.at(queue).context, kClInvalidContext);
  return (buffer.on_host ? host_region : device_region)(buffer.address + offset, size);
}

void enqueue(void* handle, const Region& to, const Region& from, Size size, Uint blocking,
             void** event) {
  const Queue& queue = queues.at(handle);
  const Mark start = queue.stream->mark();
  queue.stream->copy(to, from, size);
  if (event != nullptr) *event = events.add({start, queue.stream->mark(), queue.profiled});
  if (blocking != 0) queue.stream->wait();
}

}  // namespace

extern "C" {

int clGetPlatformIDs(Uint room, void** platforms, Uint* count) {
  if (platforms != nullptr ? room == 0 : count == nullptr) return kClInvalidValue;
  if (platforms != nullptr) *platforms = &machine();
  if (count != nullptr) *count = 1;
  return kSuccess;
}

int clGetDeviceIDs(void* platform, Flags type, Uint room, void** devices, Uint* count) {
  constexpr Flags kGpu = 4;
  std::deque<Gpu>& gpus = machine().gpus;
  if (platform != &machine()) return kInvalidPlatform;
  if (machine().init_status < 0) return static_cast<int>(machine().init_status);
  if ((type & kGpu) == 0 || gpus.empty()) return kDeviceNotFound;
  for (Size index = 0; index < room && index < gpus.size(); ++index) devices[index] = &gpus[index];
  if (count != nullptr) *count = static_cast<Uint>(gpus.size());
  return kSuccess;
}

int clGetDeviceInfo(void* device, Uint name, Size room, void* out, Size* size_out) {
  return opencl_status_of([&] {
    const Gpu& gpu = gpu_of(device);
    const Answer answer{room, out, size_out};
    switch (name) {
      case 0x1002: answer.give(Uint{2}); break;
      case 0x101F: answer.give(static_cast<std::uint64_t>(gpu.memory)); break;
      case 0x1010: answer.give(largest_buffer(gpu)); break;
      case 0x102B: answer.give(gpu.name()); break;
      case 0x102D: answer.give(std::string("0.0-fake")); break;
      case 0x1035: answer.give(Uint{gpu.attachment == "integrated" ? 1U : 0U}); break;
      case 0x4037:
        require(gpu.address_extension == "amd", kInvalidValue);
        answer.give(amd_topology_of(gpu));
        break;
      case 0x410F:
        require(gpu.address_extension == "khr", kInvalidValue);
        answer.give(pci_fields_of(gpu));
        break;
      default: throw Refusal{kInvalidValue};
    }
  });
}

void* clCreateContext(const std::intptr_t* /*properties*/, Uint count, void* const* devices,
                      void* /*callback*/, void* /*callback_data*/, int* status) {
  return created_by(status, [&] {
    require(count == 1, kInvalidValue);
    return contexts.add(&gpu_of(*devices));
  });
}

int clReleaseContext(void* context) {
  return opencl_status_of([&] { contexts.remove(context); });
}

void* clCreateCommandQueue(void* context, void* device, Flags properties, int* status) {
  constexpr Flags kProfiling = 2;
  return created_by(status, [&] {
    require(contexts.at(context) == device, kClInvalidDevice);
    return queues.add(
        {context, std::make_shared<Stream>(gpu_of(device)), (properties & kProfiling) != 0});
  });
}

int clFlush(void* queue) {
  return opencl_status_of([&] { queues.at(queue); });
}

int clFinish(void* queue) {
  return opencl_status_of([&] { queues.at(queue).stream->wait(); });
}

int clReleaseCommandQueue(void* queue) {
  return opencl_status_of([&] { queues.remove(queue); });
}

void* clCreateBuffer(void* context, Flags flags, Size size, void* host, int* status) {
  constexpr Flags kAllocateOnHost = 16;
  return created_by(status, [&] {
    Gpu& gpu = *contexts.at(context);
    require(host == nullptr, kInvalidValue);
    require(size > 0 && size <= largest_buffer(gpu), kInvalidBufferSize);
    const bool on_host = (flags & kAllocateOnHost) != 0;
    void* address = on_host ? allocate_pinned(size) : allocate_on(gpu, size);
    return buffers.add({context, static_cast<std::byte*>(address), on_host});
  });
}

int clReleaseMemObject(void* handle) {
  return opencl_status_of([&] {
    const Buffer& buffer = buffers.at(handle);
    (buffer.on_host ? free_pinned : free_on_device)(buffer.address);
    buffers.remove(handle);
  });
}

void* clEnqueueMapBuffer(void* queue, void* buffer, Uint /*blocking*/, Flags /*access*/,
                         Size offset, Size size, Uint /*waits*/, void* const* /*wait_list*/,
                         void** /*event*/, int* status) {
  return created_by(status, [&] {
    require(buffers.at(buffer).on_host, kInvalidValue);
    return region_of(queue, buffer, offset, size).bytes;
  });
}

int clEnqueueUnmapMemObject(void* queue, void* buffer, void* mapped, Uint /*waits*/,
                            void* const* /*wait_list*/, void** /*event*/) {
  return opencl_status_of(
      [&] { require(region_of(queue, buffer, 0, 1).bytes == mapped, kInvalidValue); });
}

int clEnqueueWriteBuffer(void* queue, void* to, Uint blocking, Size offset, Size size,
                         const void* from, Uint /*waits*/, void* const* /*wait_list*/,
                         void** event) {
  return opencl_status_of([&] {
    enqueue(queue, region_of(queue, to, offset, size), host_region(from, size), size, blocking,
            event);
  });
}

int clEnqueueReadBuffer(void* queue, void* from, Uint blocking, Size offset, Size size, void* to,
                        Uint /*waits*/, void* const* /*wait_list*/, void** event) {
  return opencl_status_of([&] {
    enqueue(queue, host_region(to, size), region_of(queue, from, offset, size), size, blocking,
            event);
  });
}

int clEnqueueCopyBuffer(void* queue, void* from, void* to, Size from_offset, Size to_offset,
                        Size size, Uint /*waits*/, void* const* /*wait_list*/, void** event) {
  return opencl_status_of([&] {
    enqueue(queue, region_of(queue, to, to_offset, size), region_of(queue, from, from_offset, size),
            size, 0, event);
  });
}

void* clCreateProgramWithSource(void* context, Uint /*count*/, const char** /*texts*/,
                                const Size* /*sizes*/, int* status) {
  return created_by(status, [&] {
    contexts.at(context);
    return programs.add(false);
  });
}

int clBuildProgram(void* program, Uint /*count*/, void* const* /*devices*/, const char* /*options*/,
                   void* /*callback*/, void* /*callback_data*/) {
  return opencl_status_of([&] { programs.at(program) = true; });
}

int clReleaseProgram(void* program) {
  return opencl_status_of([&] { programs.remove(program); });
}

void* clCreateKernel(void* program, const char* name, int* status) {
  return created_by(status, [&] {
    require(programs.at(program), kNotBuilt);
    const Kernel* kernel = &kernel_in(shipped_module(), name);
    return kernels.add({kernel, std::vector<std::uint64_t>(kernel->parameters)});
  });
}

int clSetKernelArg(void* kernel, Uint place, Size size, const std::uint64_t* value) {
  return opencl_status_of([&] {
    std::vector<std::uint64_t>& arguments = kernels.at(kernel).arguments;
    require(place < arguments.size() && size == sizeof *value, kInvalidValue);
    arguments[place] = *value;
    // PTX does not say which arguments are buffers.
    status_of([&] {
      arguments[place] =
          reinterpret_cast<std::uint64_t>(buffers.at(reinterpret_cast<void*>(*value)).address);
    });
  });
}

int clReleaseKernel(void* kernel) {
  return opencl_status_of([&] { kernels.remove(kernel); });
}

int clEnqueueNDRangeKernel(void* handle, void* kernel, Uint dimensions, const Size* offset,
                           const Size* threads, const Size* group, Uint /*waits*/,
                           void* const* /*wait_list*/, void** event) {
  return opencl_status_of([&] {
    const Size block = group != nullptr ? *group : 64;
    require(dimensions == 1 && offset == nullptr && *threads % block == 0, kInvalidValue);
    const Queue& queue = queues.at(handle);
    const Mark start = queue.stream->mark();
    launch(*queue.stream, *kernels.at(kernel).kernel, *threads / block, block,
           kernels.at(kernel).arguments);
    if (event != nullptr) *event = events.add({start, queue.stream->mark(), queue.profiled});
  });
}

int clWaitForEvents(Uint count, void* const* list) {
  return opencl_status_of([&] {
    require(count > 0, kInvalidValue);
    for (Uint index = 0; index < count; ++index) events.at(list[index]).end.wait();
  });
}

int clGetEventProfilingInfo(void* handle, Uint name, Size room, void* out, Size* size_out) {
  constexpr Uint kStart = 0x1282;
  constexpr Uint kEnd = 0x1283;
  return opencl_status_of([&] {
    const Event& event = events.at(handle);
    require(event.profiled && event.end.reached(), kNoProfilingInfo);
    require(name == kStart || name == kEnd, kInvalidValue);
    const double seconds = (name == kStart ? event.start : event.end).time;
    Answer{room, out, size_out}.give(static_cast<std::uint64_t>(std::llround(seconds * 1e9)));
  });
}

int clReleaseEvent(void* event) {
  return opencl_status_of([&] { events.remove(event); });
}

}  // extern "C"
