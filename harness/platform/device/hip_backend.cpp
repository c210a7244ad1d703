#include <fmt/format.h>

#include "harness/os/system_files.h"
#include "harness/platform/device/backend.h"
#include "harness/platform/device/hip_api.h"
#include "harness/platform/device/hiprtc.h"
#include "harness/platform/device/pci_tree.h"

namespace ikbench::platform {
namespace {

/// Loads on the first call; throws Skip if there is no library.
const hip::Api& api() {
  // Python wheels have no bare name, and ROCm's own folder is often not on the library path.
  static const hip::Api loaded{
      SharedLibrary({"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5",
                     "/opt/rocm/lib/libamdhip64.so", "libamdhip64.so"})};
  return loaded;
}

void check(hip::Status status, std::string_view function) {
  if (status == hip::kSuccess) return;
  const char* name = api().error_name.if_present(status).value_or(nullptr);
  const std::string message =
      fmt::format("{} failed: {} ({})", function, name != nullptr ? name : "error", status);
  if (status == hip::kOutOfMemory) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

template <typename Function, typename... Arguments>
void call(const Function& function, Arguments... arguments) {
  check(function(arguments...), Function::kName);
}

/// Each thread has a current device of its own, and most calls act on it.
void make_current(const Device& device) {
  call(api().set_device, device.facts().index);
}

Handle make_event() {
  hip::Event event = nullptr;
  call(api().create_event, &event);
  return {event, [](void* owned) { api().destroy_event.if_present(owned); }};
}

int kind_of(const Copy& copy) {
  if (copy.from.device == nullptr) return hip::kHostToDevice;
  return copy.to.device == nullptr ? hip::kDeviceToHost : hip::kDeviceToDevice;
}

void queue_copy(const Copy& copy, hip::StreamId stream) {
  const auto& [to, from, size] = copy;
  const int kind = kind_of(copy);
  if (kind == hip::kDeviceToDevice && to.device != from.device) {
    call(api().copy_to_peer, to.address(), to.device->facts().index, from.address(),
         from.device->facts().index, size, stream);
  } else {
    call(api().copy, to.address(), from.address(), size, kind, stream);
  }
}

/// HIP_VERSION is major × 10^7 + minor × 10^5 + patch.
std::pair<int, int> runtime_version() {
  int version = 0;
  call(api().runtime_version, &version);
  return {version / 10'000'000, version / 100'000 % 100};
}

class HipStream final : public Stream {
 public:
  HipStream(const Device& device, const Handle& module) : device_(device), module_(module) {
    make_current(device_);
    start_ = make_event();
    end_ = make_event();
    hip::StreamId stream = nullptr;
    call(api().create_stream, &stream, hip::kStreamNonBlocking);
    stream_ = {stream, [](void* owned) {
                 api().wait_for_stream.if_present(owned);
                 api().destroy_stream.if_present(owned);
               }};
  }

  void lend(const std::function<void(void*)>& queue, Marks marks) override {
    make_current(device_);
    if (marks.start) call(api().record_event, start_.get(), stream_.get());
    queue(stream_.get());
    if (marks.end) call(api().record_event, end_.get(), stream_.get());
  }

  void enqueue(const Copy& copy, Marks marks) override {
    lend([&](hip::StreamId stream) { queue_copy(copy, stream); }, marks);
  }

  void launch(const Launch& launch, Marks marks) override {
    const auto blocks = static_cast<unsigned>(launch.threads / kBlockThreads);
    const auto queue = [&](hip::StreamId stream) {
      hip::Function function = nullptr;
      call(api().function, &function, module_.get(), launch.kernel);
      call(api().launch, function, blocks, 1U, 1U, kBlockThreads, 1U, 1U, 0U, stream,
           launch.addresses().data(), nullptr);
    };
    lend(queue, marks);
  }

  void wait_for_end() override { call(api().wait_for_event, end_.get()); }

  void drain() override { call(api().wait_for_stream, stream_.get()); }

  Seconds time_since_start_of(const Stream& origin) const override {
    float elapsed = 0;
    call(api().elapsed_ms, &elapsed, static_cast<const HipStream&>(origin).start_.get(),
         end_.get());
    return std::chrono::duration<double, std::milli>(elapsed);
  }

 private:
  const Device& device_;
  /// The device's, which may load it later.
  const Handle& module_;
  Handle start_;
  Handle end_;
  Handle stream_;
};

/// It says nothing of the other direction.
bool can_access(const Device& from, const Device& to) {
  int possible = 0;
  call(api().can_access_peer, &possible, from.facts().index, to.facts().index);
  return possible != 0;
}

void enable_access(const Device& from, const Device& to) {
  make_current(from);
  const hip::Status status = api().enable_peer_access(to.facts().index, 0);
  if (status != hip::kPeerAccessAlreadyEnabled) check(status, "hipDeviceEnablePeerAccess");
}

class HipDevice final : public Device {
 public:
  using Device::Device;

  Handle allocate(std::size_t size) override {
    make_current(*this);
    void* address = nullptr;
    call(api().allocate, &address, size);
    return {address, [](void* memory) { api().free.if_present(memory); }};
  }

  Handle allocate_pinned(std::size_t size) override {
    // Without hipHostMallocNumaUser, the runtime takes the NUMA node nearest the current device.
    make_current(*this);
    void* address = nullptr;
    call(api().allocate_host, &address, size, hip::kHostMallocPortable);
    return {address, [](void* memory) { api().free_host.if_present(memory); }};
  }

  std::unique_ptr<Stream> make_stream() override {
    return std::make_unique<HipStream>(*this, module_);
  }

  PeerLink connect_to(Device& peer) override {
    if (!can_access(*this, peer)) return {};
    enable_access(*this, peer);
    if (can_access(peer, *this)) enable_access(peer, *this);
    std::uint32_t type = 0;
    std::uint32_t hops = 0;
    if (api().link_type.if_present(facts().index, peer.facts().index, &type, &hops) ==
        hip::kSuccess) {
      if (type == hip::kLinkXgmi) return {.route = PeerRoute::Fabric};
      if (type == hip::kLinkPcie) return {.route = PeerRoute::Pcie};
    }
    return {.route = PeerRoute::Direct};
  }

  void load_kernels() override {
    if (module_) return;
    make_current(*this);
    code_ = hiprtc::compile_kernels(runtime_version().first);
    hip::Module module = nullptr;
    call(api().load_module, &module, code_.c_str());
    module_ = {module, [](void* owned) { api().unload_module.if_present(owned); }};
  }

  std::optional<std::uint64_t> free_memory() override {
    make_current(*this);
    std::size_t free = 0;
    std::size_t total = 0;
    call(api().memory_info, &free, &total);
    return free;
  }

 private:
  /// The runtime may read it for as long as the module lives.
  std::string code_;
  Handle module_;
};

/// Zero if the runtime does not know the attribute.
int attribute_of(int index, int attribute) {
  int value = 0;
  return api().attribute(&value, attribute, index) == hip::kSuccess ? value : 0;
}

/// How many bits cross a pin in a cycle of the clock that HIP gives. That is two for the HBM2 of
/// gfx90x, and four for the HBM3 of gfx942 and gfx950. For a Radeon it varies.
int transfers_per_cycle(int compute_capability) {
  if (compute_capability == 94 || compute_capability == 95) return 4;
  return compute_capability == 90 ? 2 : 0;
}

std::unique_ptr<Device> open_device(int index) {
  char text[256] = {};
  constexpr int kRoom = sizeof text - 1;
  call(api().device_name, text, kRoom, index);
  DeviceFacts facts{.index = index,
                    .name = text,
                    .driver_version = read_line(system_path("/sys/module/amdgpu/version"))};
  if (api().pci_address(text, kRoom, index) == hip::kSuccess) {
    facts.pci_address = canonical_pci_address(text);
  }
  if (attribute_of(index, hip::kAttributeIntegrated) != 0) {
    facts.attachment = Attachment::Integrated;
  }
  if (const int cache = attribute_of(index, hip::kAttributeL2CacheSize); cache > 0) {
    facts.cache_bytes = cache;
  }
  if (std::size_t size = 0; api().total_memory.if_present(&size, index) == hip::kSuccess)
    facts.memory_bytes = size;
  facts.compute_units = std::max(1, attribute_of(index, hip::kAttributeMultiprocessors));
  facts.compute_capability = 10 * attribute_of(index, hip::kAttributeCapabilityMajor) +
                             attribute_of(index, hip::kAttributeCapabilityMinor);
  const double limit = 1e3 * transfers_per_cycle(facts.compute_capability) *
                       attribute_of(index, hip::kAttributeMemoryKilohertz) *
                       attribute_of(index, hip::kAttributeMemoryBusBits) / 8;
  if (limit > 0) facts.memory_limit = limit;
  return std::make_unique<HipDevice>(std::move(facts));
}

int count_devices() {
  // With no GPU, version 5's hipInit says "invalid device"; hipGetDeviceCount says "no device".
  const hip::Status started = api().init(0);
  if (started != hip::kNoDevice && started != hip::kInvalidDevice) check(started, "hipInit");
  int count = 0;
  const hip::Status counted = api().device_count(&count);
  if (counted == hip::kNoDevice) return 0;
  check(counted, "hipGetDeviceCount");
  return count;
}

}  // namespace

Backend load_hip() {
  const int count = count_devices();
  if (count == 0) throw Skip("the runtime shows no GPU");

  const auto [major, minor] = runtime_version();
  Backend backend{.library = api().library.path(), .version = fmt::format("{}.{}", major, minor)};
  for (int index = 0; index < count; ++index) backend.devices.push_back(open_device(index));
  return backend;
}

}  // namespace ikbench::platform
