#include <fmt/format.h>

#include <atomic>
#include <limits>
#include <mutex>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/level_zero_api.h"

namespace ikbench::platform {
namespace {

namespace ze = level_zero;

constexpr std::uint64_t kForever = std::numeric_limits<std::uint64_t>::max();
constexpr std::size_t kAlignment = 4096;

/// Loads on the first call; throws Skip if there is no library.
const ze::Api& api() {
  static const ze::Api loaded{SharedLibrary({"libze_loader.so.1"})};
  return loaded;
}

void check(ze::Status status, std::string_view function) {
  if (status == ze::kSuccess) return;
  const std::string message =
      fmt::format("{} failed with Level Zero error {:#x}{}", function, status,
                  status == ze::kDeviceLost ? ": the device is lost" : "");
  if (status == ze::kOutOfHostMemory || status == ze::kOutOfDeviceMemory ||
      status == ze::kUnsupportedSize)
    throw OutOfMemory(message);
  throw std::runtime_error(message);
}

template <typename Function, typename... Arguments>
void call(const Function& function, Arguments... arguments) {
  check(function(arguments...), Function::kName);
}

/// For the functions that give a count first, and then that many items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> list(const Function& function, Arguments... arguments) {
  ze::Uint count = 0;
  call(function, arguments..., &count, nullptr);
  std::vector<Item> items(count);
  if (count > 0) call(function, arguments..., &count, items.data());
  return items;
}

/// An event can be signalled only once, until it is reset.
class Signal {
 public:
  Signal(ze::Pool pool, ze::Uint index) {
    const ze::EventDescription description{.index = index};
    ze::Event event = nullptr;
    call(api().create_event, pool, &description, &event);
    event_ = {event, [](void* owned) { api().destroy_event.if_present(owned); }};
  }

  /// Gives the event, for one more command.
  ze::Event renew() {
    if (std::exchange(is_used_, true)) {
      wait();
      call(api().reset_event, event_.get());
    }
    return event_.get();
  }

  void wait() const { call(api().wait_for_event, event_.get(), kForever); }

  ze::Timestamps timestamps() const {
    ze::Timestamps times;
    call(api().timestamps, event_.get(), &times);
    return times;
  }

 private:
  Handle event_;
  bool is_used_ = false;
};

class LevelZeroStream final : public Stream {
 public:
  /// The pool has three events.
  LevelZeroStream(Handle pool, Handle list, const ze::DeviceProperties& device)
      : device_(device), pool_(std::move(pool)), list_(std::move(list)) {}

  ~LevelZeroStream() override {
    try {
      drain();
    } catch (const std::runtime_error&) {
      return;  // A lost device has nothing to wait for.
    }
  }

  void enqueue(const Copy& copy, Marks marks) override {
    if (marks.start) starts_at_end_ = marks.end;
    ze::Event event = marks.end ? end_.renew() : marks.start ? start_.renew() : nullptr;
    call(api().copy, list_.get(), copy.to.address(), copy.from.address(), copy.size, event, 0U,
         nullptr);
    // A list keeps no order of its own.
    call(api().barrier, list_.get(), nullptr, 0U, nullptr);
  }

  void wait_for_end() override { end_.wait(); }

  void drain() override {
    call(api().barrier, list_.get(), drained_.renew(), 0U, nullptr);
    drained_.wait();
  }

  Seconds time_since_start_of(const Stream& origin) const override {
    const auto& first = static_cast<const LevelZeroStream&>(origin);
    const std::uint64_t ticks =
        end_.timestamps().end -
        (first.starts_at_end_ ? first.end_ : first.start_).timestamps().start;
    // The timer has only so many bits, and may wrap. Shifting them to the top keeps the sign.
    const ze::Uint spare = 64 - std::clamp(device_.timestamp_bits, 1U, 64U);
    return Seconds(static_cast<double>(static_cast<std::int64_t>(ticks << spare) >> spare) /
                   static_cast<double>(device_.ticks_per_second));
  }

 private:
  const ze::DeviceProperties& device_;
  Handle pool_;
  Signal start_{pool_.get(), 0};
  Signal end_{pool_.get(), 1};
  Signal drained_{pool_.get(), 2};
  /// One copy has both marks, and can signal only one event.
  bool starts_at_end_ = false;
  Handle list_;
};

class LevelZeroDevice final : public Device {
 public:
  LevelZeroDevice(DeviceFacts facts, ze::Driver driver, ze::DeviceId id,
                  const ze::DeviceProperties& properties)
      : Device(std::move(facts)), driver_(driver), id_(id), properties_(properties) {}

  Handle allocate(std::size_t size) override {
    const ze::DeviceMemoryDescription description;
    void* address = nullptr;
    call(api().allocate, context(), &description, size, kAlignment, id_, &address);
    return own(address);
  }

  Handle allocate_pinned(std::size_t size) override {
    const ze::HostMemoryDescription description;
    void* address = nullptr;
    call(api().allocate_host, context(), &description, size, kAlignment, &address);
    return own(address);
  }

  std::unique_ptr<Stream> make_stream() override {
    const ze::PoolDescription events{.count = 3};
    ze::Pool pool = nullptr;
    call(api().create_pool, context(), &events, 1U, &id_, &pool);
    Handle owned_pool(pool, [](void* owned) { api().destroy_pool.if_present(owned); });
    const ze::QueueDescription queue = next_copy_engine();
    ze::List commands = nullptr;
    call(api().create_list, context(), id_, &queue, &commands);
    return std::make_unique<LevelZeroStream>(
        std::move(owned_pool),
        Handle(commands, [](void* owned) { api().destroy_list.if_present(owned); }), properties_);
  }

  PeerLink connect_to(Device& /*peer*/) override {
    throw Skip("the Level Zero back end has no copy from one device to another");
  }

  void load_kernels() override {
    throw Skip("the Level Zero back end only copies: for kernels, use `backend: opencl`");
  }

 private:
  ze::Context context() {
    const std::scoped_lock lock(context_mutex_);
    if (!context_) {
      const ze::ContextDescription description;
      ze::Context made = nullptr;
      call(api().create_context, driver_, &description, &made);
      context_ = {made, [](void* owned) { api().destroy_context.if_present(owned); }};
    }
    return context_.get();
  }

  Handle own(void* memory) {
    return {memory, [owner = context()](void* owned) { api().free.if_present(owner, owned); }};
  }

  /// In the first group that only copies, or else in the first that can.
  ze::QueueDescription next_copy_engine() {
    const auto groups = list<ze::QueueGroup>(api().queue_groups, id_);
    for (const ze::Uint mask : {ze::kGroupCopies | ze::kGroupComputes, ze::kGroupCopies}) {
      for (ze::Uint group = 0; group < groups.size(); ++group) {
        if ((groups[group].flags & mask) == ze::kGroupCopies && groups[group].queues > 0)
          return {.group = group, .index = streams_++ % groups[group].queues};
      }
    }
    throw Skip("the device has no queue that copies");
  }

  ze::Driver driver_;
  ze::DeviceId id_;
  ze::DeviceProperties properties_;
  std::atomic<ze::Uint> streams_ = 0;
  std::mutex context_mutex_;
  Handle context_;
};

DeviceFacts facts_of(ze::Driver driver, ze::DeviceId id, const ze::DeviceProperties& properties) {
  ze::DriverProperties about_driver;
  call(api().driver_properties, driver, &about_driver);
  DeviceFacts facts{.name = properties.name,
                    .driver_version = std::to_string(about_driver.version),
                    .largest_buffer = properties.largest_buffer};
  if ((properties.flags & ze::kDeviceIntegrated) != 0) facts.attachment = Attachment::Integrated;
  for (const auto& memory : list<ze::MemoryProperties>(api().memories, id))
    facts.memory_bytes = facts.memory_bytes.value_or(0) + memory.size;
  if (ze::PciProperties pci; api().pci.if_present(id, &pci) == ze::kSuccess) {
    facts.pci_address =
        fmt::format("{:04x}:{:02x}:{:02x}.{:x}", pci.domain, pci.bus, pci.device, pci.function);
  }
  return facts;
}

}  // namespace

Backend load_level_zero() {
  const ze::Status status = api().init(ze::kInitGpuOnly);
  if (status == ze::kUninitialized) throw Skip("no driver shows a GPU");
  check(status, "zeInit");
  Backend backend{.library = api().library.path()};
  for (ze::Driver driver : list<ze::Driver>(api().drivers)) {
    for (ze::DeviceId id : list<ze::DeviceId>(api().devices, driver)) {
      ze::DeviceProperties properties;
      call(api().properties, id, &properties);
      if (properties.type != ze::kTypeGpu) continue;
      DeviceFacts facts = facts_of(driver, id, properties);
      facts.index = static_cast<int>(backend.devices.size());
      backend.devices.push_back(
          std::make_unique<LevelZeroDevice>(std::move(facts), driver, id, properties));
    }
  }
  if (backend.devices.empty()) throw Skip("no driver shows a GPU");
  return backend;
}

}  // namespace ikbench::platform
