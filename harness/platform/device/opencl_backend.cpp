#include <fmt/format.h>
#include <kernel_text.h>

#include <map>
#include <mutex>

#include "harness/base/text.h"
#include "harness/platform/device/backend.h"
#include "harness/platform/device/opencl_api.h"
#include "harness/platform/device/pci_gpus.h"

namespace ikbench::platform {
namespace {

/// Loads on the first call; throws Skip if there is no library.
const opencl::Api& api() {
  static const opencl::Api loaded{SharedLibrary({"libOpenCL.so.1"})};
  return loaded;
}

/// Drivers allocate lazily, so any call may be the one that finds no room.
const char* shortage_named_by(opencl::Status status) {
  switch (status) {
    case opencl::kAllocationFailure: return "CL_MEM_OBJECT_ALLOCATION_FAILURE";
    case opencl::kOutOfHostMemory: return "CL_OUT_OF_HOST_MEMORY";
    case opencl::kInvalidBufferSize: return "CL_INVALID_BUFFER_SIZE";
    default: return nullptr;
  }
}

void check(opencl::Status status, std::string_view function) {
  if (status == opencl::kSuccess) return;
  if (const char* shortage = shortage_named_by(status)) {
    throw OutOfMemory(fmt::format("{} failed: {} ({})", function, shortage, status));
  }
  throw std::runtime_error(fmt::format("{} failed with OpenCL error {}", function, status));
}

template <typename Function, typename... Arguments>
void call(const Function& function, Arguments... arguments) {
  check(function(arguments...), Function::kName);
}

/// For the functions that return what they make, and give their status through a last argument.
template <typename Function, typename... Arguments>
void* create(const Function& function, Arguments... arguments) {
  opencl::Status status = opencl::kSuccess;
  void* created = function(arguments..., &status);
  // From a copy these two can mean a failing device; here they mean that there is no room.
  if (status == opencl::kOutOfResources || status == opencl::kMapFailure) {
    throw OutOfMemory(fmt::format("{} failed with OpenCL error {}", Function::kName, status));
  }
  check(status, Function::kName);
  return created;
}

template <typename T>
std::optional<T> info_of(opencl::DeviceId id, opencl::Uint name) {
  T value{};
  if (api().device_info(id, name, sizeof value, &value, nullptr) != opencl::kSuccess) {
    return std::nullopt;
  }
  return value;
}

class OpenClStream final : public Stream {
 public:
  OpenClStream(Handle queue, const Handle& program, bool is_on_cpu)
      : program_(program), is_on_cpu_(is_on_cpu), queue_(std::move(queue)) {}

  void enqueue(const Copy& copy, Marks marks) override {
    const auto& [to, from, size] = copy;
    opencl::Queue queue = queue_.get();
    opencl::Event event = nullptr;
    opencl::Event* wanted = marks.start || marks.end ? &event : nullptr;
    if (from.device == nullptr) {
      call(api().upload, queue, to.memory, opencl::kNonBlocking, to.offset, size, from.address(),
           0U, nullptr, wanted);
    } else if (to.device == nullptr) {
      call(api().download, queue, from.memory, opencl::kNonBlocking, from.offset, size,
           to.address(), 0U, nullptr, wanted);
    } else {
      call(api().copy, queue, from.memory, to.memory, from.offset, to.offset, size, 0U, nullptr,
           wanted);
    }
    mark(event, marks);
  }

  void launch(const Launch& launch, Marks marks) override {
    Handle& kernel = kernels_[launch.kernel];
    if (!kernel) {
      kernel = {create(api().create_kernel, program_.get(), launch.kernel),
                [](void* owned) { api().release_kernel.if_present(owned); }};
    }
    opencl::Uint place = 0;
    for (const std::uint64_t& each : launch.arguments)
      call(api().set_argument, kernel.get(), place++, sizeof each, &each);
    // On a CPU a group is what a core takes at a time. A GPU's driver knows what suits it.
    const opencl::Size alone = 1;
    opencl::Event event = nullptr;
    call(api().launch, queue_.get(), kernel.get(), 1U, nullptr, &launch.threads,
         is_on_cpu_ ? &alone : nullptr, 0U, nullptr, marks.start || marks.end ? &event : nullptr);
    mark(event, marks);
  }

  void wait_for_end() override {
    opencl::Event event = last_.get();
    call(api().wait_for_events, 1U, &event);
  }

  void drain() override { call(api().finish, queue_.get()); }

  Seconds time_since_start_of(const Stream& origin) const override {
    const auto& first = static_cast<const OpenClStream&>(origin).first_;
    return time_of(last_.get(), opencl::kProfilingEnd) -
           time_of(first.get(), opencl::kProfilingStart);
  }

 private:
  /// Takes the event of what was just queued, which is null unless it has a mark.
  void mark(opencl::Event event, Marks marks) {
    if (event != nullptr) {
      const std::shared_ptr<void> marked(
          event, [](void* owned) { api().release_event.if_present(owned); });
      if (marks.start) first_ = marked;
      if (marks.end) last_ = marked;
    }
    // A driver may hold commands back until a flush. Between two marks, one at the end will do.
    between_marks_ = (between_marks_ || marks.start) && !marks.end;
    if (!between_marks_) call(api().flush, queue_.get());
  }

  static std::chrono::nanoseconds time_of(opencl::Event event, opencl::Uint moment) {
    std::uint64_t nanoseconds = 0;
    call(api().event_time, event, moment, sizeof nanoseconds, &nanoseconds, nullptr);
    return std::chrono::nanoseconds(nanoseconds);
  }

  /// The device's, which may build it later.
  const Handle& program_;
  bool is_on_cpu_;
  std::map<std::string, Handle> kernels_;
  /// One copy may be both.
  std::shared_ptr<void> first_;
  std::shared_ptr<void> last_;
  bool between_marks_ = false;
  Handle queue_;
};

class OpenClDevice final : public Device {
 public:
  OpenClDevice(DeviceFacts facts, opencl::Platform platform, opencl::DeviceId id)
      : Device(std::move(facts)), platform_(platform), id_(id) {}

  Handle allocate(std::size_t size) override { return make_buffer(size, opencl::kMemoryReadWrite); }

  /// OpenCL has no call that pins. Drivers do it for a mapped buffer that was placed on the host.
  Handle allocate_pinned(std::size_t size) override {
    const std::shared_ptr<void> buffer =
        make_buffer(size, opencl::kMemoryReadWrite | opencl::kMemoryOnHost);
    const std::shared_ptr<void> queue = make_queue();
    void* address = create(api().map, queue.get(), buffer.get(), opencl::kBlocking,
                           opencl::kMapRead | opencl::kMapWrite, 0U, size, 0U, nullptr, nullptr);
    return {address, [buffer, queue](void* mapped) {
              api().unmap.if_present(queue.get(), buffer.get(), mapped, 0, nullptr, nullptr);
              api().finish.if_present(queue.get());
            }};
  }

  std::unique_ptr<Stream> make_stream() override {
    return std::make_unique<OpenClStream>(make_queue(), program_, is_cpu());
  }

  PeerLink connect_to(Device& /*peer*/) override {
    throw Skip("OpenCL has no copy from one device to another: use CUDA or HIP");
  }

  void load_kernels() override {
    if (program_) return;
    const char* source = kKernelSource;
    Handle program(create(api().create_program, context(), 1U, &source, nullptr),
                   [](void* owned) { api().release_program.if_present(owned); });
    // Without -w, PoCL prints a count of its warnings.
    const opencl::Status status =
        api().build(program.get(), 1, &id_, is_cpu() ? "-w -DIKBENCH_CPU" : "-w", nullptr, nullptr);
    if (status == opencl::kNoCompiler) throw Skip("this OpenCL driver has no compiler");
    if (status != opencl::kSuccess) {
      std::size_t size = 0;
      api().build_info(program.get(), id_, opencl::kBuildLog, 0, nullptr, &size);
      std::vector<char> log(size + 1);
      api().build_info(program.get(), id_, opencl::kBuildLog, size, log.data(), nullptr);
      throw Skip(fmt::format("OpenCL did not build our kernels (error {}): {}", status,
                             shorten(printable(log.data()), 500)));
    }
    program_ = std::move(program);
  }

  /// OpenCL tells only the whole.
  std::optional<std::uint64_t> free_memory() override {
    return info_of<std::uint64_t>(id_, opencl::kDeviceMemorySize);
  }

 private:
  bool is_cpu() const { return facts().attachment == Attachment::Cpu; }

  opencl::Context context() {
    const std::scoped_lock lock(context_mutex_);
    if (!context_) {
      const std::intptr_t properties[] = {opencl::kContextPlatform,
                                          reinterpret_cast<std::intptr_t>(platform_), 0};
      context_ = {create(api().create_context, properties, 1U, &id_, nullptr, nullptr),
                  [](void* owned) { api().release_context.if_present(owned); }};
    }
    return context_.get();
  }

  Handle make_buffer(std::size_t size, opencl::Flags flags) {
    return {create(api().create_buffer, context(), flags, size, nullptr),
            [](void* owned) { api().release_buffer.if_present(owned); }};
  }

  Handle make_queue() {
    return {create(api().create_queue, context(), id_, opencl::kQueueProfiling), [](void* owned) {
              api().finish.if_present(owned);
              api().release_queue.if_present(owned);
            }};
  }

  opencl::Platform platform_;
  opencl::DeviceId id_;
  std::mutex context_mutex_;
  Handle context_;
  Handle program_;
};

std::string text_of(opencl::DeviceId id, opencl::Uint name) {
  std::size_t size = 0;
  call(api().device_info, id, name, 0U, nullptr, &size);
  std::vector<char> text(size + 1);
  call(api().device_info, id, name, size, text.data(), nullptr);
  return std::string(trim(text.data()));
}

std::optional<std::string> address_of(opencl::DeviceId id) {
  if (const auto pci = info_of<opencl::PciAddress>(id, opencl::kDevicePciAddress)) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci->domain, pci->bus, pci->device,
                       pci->function);
  }
  const auto amd = info_of<opencl::AmdTopology>(id, opencl::kDeviceAmdTopology);
  if (!amd || amd->type != opencl::kAmdTopologyPcie) return std::nullopt;
  // sysfs supplies the domain, unless several have a GPU in that place.
  const std::string place =
      fmt::format(":{:02x}:{:02x}.{:x}", amd->bus, amd->device, amd->function);
  std::vector<PciGpu> gpus = pci_gpus();
  std::erase_if(gpus, [&](const PciGpu& gpu) {
    return gpu.vendor != "AMD" || !gpu.address.ends_with(place);
  });
  return gpus.size() == 1 ? std::optional(gpus.front().address) : std::nullopt;
}

DeviceFacts facts_of(opencl::DeviceId id, opencl::Flags type, std::size_t index) {
  DeviceFacts facts{.index = static_cast<int>(index),
                    .name = text_of(id, opencl::kDeviceName),
                    .driver_version = text_of(id, opencl::kDriverVersion),
                    .cache_bytes = info_of<std::uint64_t>(id, opencl::kDeviceCacheSize),
                    .largest_buffer = info_of<std::uint64_t>(id, opencl::kDeviceLargestBuffer)};
  facts.compute_units =
      std::max(1U, info_of<opencl::Uint>(id, opencl::kDeviceComputeUnits).value_or(1));
  if (type == opencl::kTypeCpu) {
    facts.attachment = Attachment::Cpu;
    return facts;
  }
  if (info_of<opencl::Uint>(id, opencl::kDeviceUnifiedMemory).value_or(0) != 0) {
    facts.attachment = Attachment::Integrated;
  }
  facts.pci_address = address_of(id);
  return facts;
}

std::vector<opencl::Platform> list_platforms() {
  opencl::Uint count = 0;
  const opencl::Status status = api().platforms(0, nullptr, &count);
  if (status != opencl::kPlatformNotFound) check(status, "clGetPlatformIDs");
  if (count == 0) throw Skip("no driver is installed (pocl-opencl-icd is one for the CPU)");
  std::vector<opencl::Platform> platforms(count);
  call(api().platforms, count, platforms.data(), nullptr);
  return platforms;
}

std::vector<opencl::DeviceId> list_devices(opencl::Platform platform, opencl::Flags type) {
  opencl::Uint count = 0;
  const opencl::Status status = api().devices(platform, type, 0, nullptr, &count);
  if (status == opencl::kDeviceNotFound) return {};
  check(status, "clGetDeviceIDs");
  std::vector<opencl::DeviceId> ids(count);
  if (count > 0) call(api().devices, platform, type, count, ids.data(), nullptr);
  return ids;
}

}  // namespace

Backend load_opencl() {
  const std::vector<opencl::Platform> platforms = list_platforms();
  Backend backend{.library = api().library.path()};
  for (const opencl::Flags type : {opencl::kTypeGpu, opencl::kTypeCpu}) {
    for (opencl::Platform platform : platforms) {
      for (opencl::DeviceId id : list_devices(platform, type)) {
        backend.devices.push_back(std::make_unique<OpenClDevice>(
            facts_of(id, type, backend.devices.size()), platform, id));
      }
    }
    if (!backend.devices.empty()) return backend;
  }
  throw Skip("no driver shows a GPU or a CPU device");
}

}  // namespace ikbench::platform
