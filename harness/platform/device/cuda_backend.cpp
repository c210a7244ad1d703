#include <fmt/format.h>
#include <kernel_text.h>

#include <mutex>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/cuda_api.h"
#include "harness/platform/device/nvml.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

/// Loads on the first call; throws Skip if there is no library.
const cuda::Api& api() {
  static const cuda::Api loaded{SharedLibrary({"libcuda.so.1"})};
  return loaded;
}

std::string describe(cuda::Status status, std::string_view function) {
  const char* name = nullptr;
  api().error_name.if_present(status, &name);
  return fmt::format("{} failed: {} ({})", function, name != nullptr ? name : "error", status);
}

void check(cuda::Status status, std::string_view function) {
  if (status == cuda::kSuccess) return;
  if (status == cuda::kOutOfMemory) throw OutOfMemory(describe(status, function));
  throw std::runtime_error(describe(status, function));
}

template <typename Function, typename... Arguments>
void call(const Function& function, Arguments... arguments) {
  check(function(arguments...), Function::kName);
}

cuda::Address address_of(const Place& place) {
  return reinterpret_cast<cuda::Address>(place.memory) + place.offset;
}

class CudaDevice final : public Device {
 public:
  CudaDevice(DeviceFacts facts, cuda::Ordinal ordinal)
      : Device(std::move(facts)), ordinal_(ordinal) {}

  ~CudaDevice() override {
    module_.reset();
    if (context_ != nullptr) api().release_context.if_present(ordinal_);
  }

  cuda::Context context() {
    const std::scoped_lock lock(context_mutex_);
    if (context_ == nullptr) call(api().retain_context, &context_, ordinal_);
    return context_;
  }

  /// Each thread has a current context of its own, and most calls act on it.
  void make_current() { call(api().set_context, context()); }

  /// `release` will run in this device's context.
  Handle own(void* resource, void (*release)(void*)) {
    return {resource, [owner = context(), release](void* owned) {
              api().set_context.if_present(owner);
              release(owned);
            }};
  }

  Handle allocate(std::size_t size) override {
    make_current();
    cuda::Address address = 0;
    call(api().allocate, &address, size);
    return own(reinterpret_cast<void*>(address), [](void* memory) {
      api().free.if_present(reinterpret_cast<cuda::Address>(memory));
    });
  }

  Handle allocate_pinned(std::size_t size) override {
    make_current();
    void* address = nullptr;
    const cuda::Status status = api().allocate_host(&address, size, cuda::kHostAllocPortable);
    // Depending on the driver and the kernel, a size that cannot be locked gives these too.
    if (status == cuda::kInvalidValue || status == cuda::kOperatingSystem)
      throw OutOfMemory(describe(status, "cuMemHostAlloc"));
    check(status, "cuMemHostAlloc");
    return own(address, [](void* memory) { api().free_host.if_present(memory); });
  }

  std::unique_ptr<Stream> make_stream() override;

  PeerLink connect_to(Device& peer) override {
    auto& other = static_cast<CudaDevice&>(peer);
    if (!can_access(other)) return {};
    PeerLink link{.route = PeerRoute::Direct};
    link.access.push_back(enable_access_to(other));
    if (other.can_access(*this)) link.access.push_back(other.enable_access_to(*this));
    if (const auto nvlink =
            NvmlDevice(facts().pci_address).has_nvlink_to(NvmlDevice(peer.facts().pci_address))) {
      link.route = *nvlink ? PeerRoute::Fabric : PeerRoute::Pcie;
    } else if (has_atomics_with(other)) {
      link.route = PeerRoute::Fabric;
    }
    return link;
  }

  void load_kernels() override {
    if (module_) return;
    make_current();
    char log[1024] = {};
    int options[] = {cuda::kJitErrorLog, cuda::kJitErrorLogSize};
    void* values[] = {log, reinterpret_cast<void*>(sizeof log - 1)};
    cuda::Module module = nullptr;
    const cuda::Status status = api().load_module(&module, kKernelPtx, 2, options, values);
    const std::string failure = describe(status, "cuModuleLoadDataEx");
    if (status == cuda::kNoJitCompiler || status == cuda::kJitDisabled) {
      throw Skip("the driver cannot compile kernels (" + failure +
                 "): install libnvidia-ptxjitcompiler, and leave CUDA_DISABLE_PTX_JIT unset");
    }
    if (status == cuda::kPtxTooNew || status == cuda::kNoBinaryForGpu)
      throw Skip("our kernels need CUDA 9 and a Maxwell GPU, or later ones (" + failure + ")");
    if (status != cuda::kSuccess && *log != '\0') throw std::runtime_error(failure + ": " + log);
    check(status, "cuModuleLoadDataEx");
    module_ = own(module, [](void* owned) { api().unload_module.if_present(owned); });
  }

  cuda::Function kernel(const char* name) {
    cuda::Function function = nullptr;
    call(api().function, &function, module_.get(), name);
    return function;
  }

  std::optional<std::uint64_t> free_memory() override {
    make_current();
    std::size_t free = 0;
    std::size_t total = 0;
    call(api().memory_info, &free, &total);
    return free;
  }

 private:
  /// It says nothing of the other direction.
  bool can_access(const CudaDevice& other) const {
    int possible = 0;
    call(api().can_access_peer, &possible, ordinal_, other.ordinal_);
    return possible != 0;
  }

  /// PCIe does not carry all of CUDA's atomic operations, and NVLink does.
  bool has_atomics_with(const CudaDevice& other) const {
    int native = 0;
    api().peer_attribute.if_present(&native, cuda::kPeerNativeAtomics, ordinal_, other.ordinal_);
    return native != 0;
  }

  /// Null if a contender in the same case holds the access already.
  Handle enable_access_to(CudaDevice& other) {
    cuda::Context peer = other.context();
    make_current();
    const cuda::Status status = api().enable_peer_access(peer, 0);
    if (status == cuda::kPeerAccessAlreadyEnabled) return {};
    check(status, "cuCtxEnablePeerAccess");
    return own(peer, [](void* owned) { api().disable_peer_access.if_present(owned); });
  }

  cuda::Ordinal ordinal_;
  std::mutex context_mutex_;
  cuda::Context context_ = nullptr;
  Handle module_;
};

class CudaStream final : public Stream {
 public:
  explicit CudaStream(CudaDevice& device) : device_(device) {
    device_.make_current();
    start_ = make_event();
    end_ = make_event();
    cuda::StreamId stream = nullptr;
    call(api().create_stream, &stream, cuda::kStreamNonBlocking);
    stream_ = device_.own(stream, [](void* owned) {
      api().wait_for_stream.if_present(owned);
      api().destroy_stream.if_present(owned);
    });
  }

  void lend(const std::function<void(void*)>& queue, Marks marks) override {
    device_.make_current();
    if (marks.start) call(api().record_event, start_.get(), stream_.get());
    queue(stream_.get());
    if (marks.end) call(api().record_event, end_.get(), stream_.get());
  }

  void enqueue(const Copy& copy, Marks marks) override {
    lend([&](cuda::StreamId stream) { queue_copy(copy, stream); }, marks);
  }

  void launch(const Launch& launch, Marks marks) override {
    const auto blocks = static_cast<unsigned>(launch.threads / kBlockThreads);
    const auto queue = [&](cuda::StreamId stream) {
      call(api().launch, device_.kernel(launch.kernel), blocks, 1U, 1U, kBlockThreads, 1U, 1U, 0U,
           stream, launch.addresses().data(), nullptr);
    };
    lend(queue, marks);
  }

  void wait_for_end() override {
    device_.make_current();
    call(api().wait_for_event, end_.get());
  }

  void drain() override {
    device_.make_current();
    call(api().wait_for_stream, stream_.get());
  }

  Seconds time_since_start_of(const Stream& origin) const override {
    cuda::Event start = static_cast<const CudaStream&>(origin).start_.get();
    float elapsed = 0;
    device_.make_current();
    if (api().elapsed_ms) {
      call(api().elapsed_ms, &elapsed, start, end_.get());
    } else {
      call(api().elapsed_ms_before_12_8, &elapsed, start, end_.get());
    }
    return std::chrono::duration<double, std::milli>(elapsed);
  }

 private:
  void queue_copy(const Copy& copy, cuda::StreamId stream) {
    const auto& [to, from, size] = copy;
    if (from.device == nullptr) {
      call(api().upload, address_of(to), from.address(), size, stream);
    } else if (to.device == nullptr) {
      call(api().download, to.address(), address_of(from), size, stream);
    } else if (to.device == from.device) {
      call(api().copy, address_of(to), address_of(from), size, stream);
    } else {
      call(api().copy_to_peer, address_of(to), static_cast<CudaDevice*>(to.device)->context(),
           address_of(from), device_.context(), size, stream);
    }
  }

  Handle make_event() {
    cuda::Event event = nullptr;
    call(api().create_event, &event, cuda::kEventDefault);
    return device_.own(event, [](void* owned) { api().destroy_event.if_present(owned); });
  }

  CudaDevice& device_;
  Handle start_;
  Handle end_;
  Handle stream_;
};

std::unique_ptr<Stream> CudaDevice::make_stream() {
  return std::make_unique<CudaStream>(*this);
}

/// Zero if the driver does not know the attribute.
int attribute_of(cuda::Ordinal ordinal, int attribute) {
  int value = 0;
  return api().attribute(&value, attribute, ordinal) == cuda::kSuccess ? value : 0;
}

std::unique_ptr<Device> open_device(int index) {
  cuda::Ordinal ordinal = 0;
  call(api().device, &ordinal, index);
  char text[256] = {};
  constexpr int kRoom = sizeof text - 1;
  call(api().device_name, text, kRoom, ordinal);
  DeviceFacts facts{.index = index, .name = text, .driver_version = nvidia_driver_version()};
  if (api().pci_address(text, kRoom, ordinal) == cuda::kSuccess) {
    facts.pci_address = canonical_pci_address(text);
  }
  if (attribute_of(ordinal, cuda::kAttributeIntegrated) != 0) {
    facts.attachment = Attachment::Integrated;
  } else if (attribute_of(ordinal, cuda::kAttributeHostNativeAtomics) != 0) {
    // PCIe carries only a few of CUDA's atomic operations, so this is another kind of link.
    facts.attachment = Attachment::Coherent;
  }
  if (const int cache = attribute_of(ordinal, cuda::kAttributeL2CacheSize); cache > 0) {
    facts.cache_bytes = cache;
  }
  if (std::size_t size = 0; api().total_memory.if_present(&size, ordinal) == cuda::kSuccess)
    facts.memory_bytes = size;
  facts.compute_units = std::max(1, attribute_of(ordinal, cuda::kAttributeMultiprocessors));
  facts.compute_capability = 10 * attribute_of(ordinal, cuda::kAttributeCapabilityMajor) +
                             attribute_of(ordinal, cuda::kAttributeCapabilityMinor);
  // For every kind of a card's memory, CUDA gives the clock at which two bits a cycle cross a pin.
  const double limit = 2e3 * attribute_of(ordinal, cuda::kAttributeMemoryKilohertz) *
                       attribute_of(ordinal, cuda::kAttributeMemoryBusBits) / 8;
  if (limit > 0) facts.memory_limit = limit;
  return std::make_unique<CudaDevice>(std::move(facts), ordinal);
}

}  // namespace

Backend load_cuda() {
  const cuda::Status status = api().init(0);
  if (status == cuda::kStubLibrary) {
    throw Skip(api().library.path() +
               " is the toolkit's stub, not a driver: take its folder off the library path");
  }
  int count = 0;
  if (status != cuda::kNoDevice) {
    check(status, "cuInit");
    call(api().device_count, &count);
  }
  if (count == 0) throw Skip("the driver shows no GPU");

  int version = 0;
  call(api().driver_version, &version);
  Backend backend{.library = api().library.path(),
                  .version = fmt::format("{}.{}", version / 1000, version % 1000 / 10)};
  for (int index = 0; index < count; ++index) backend.devices.push_back(open_device(index));
  return backend;
}

}  // namespace ikbench::platform
