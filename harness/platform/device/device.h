#pragma once

// One interface to an accelerator, whichever vendor's library drives it.
//
// A failed call throws std::runtime_error, naming the call and the driver's error. Any thread may
// use these objects, but only one at a time may use a Stream.

#include <ikbench/interface.h>
#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace ikbench::platform {

class Device;

/// The driver refused an allocation. Left uncaught, it skips the case.
class OutOfMemory : public Skip {
 public:
  using Skip::Skip;
};

/// Owns something that a driver gave out. It must not outlive its Device.
using Handle = std::unique_ptr<void, std::function<void(void*)>>;

/// What joins a device to the host's memory.
enum class Attachment {
  Pcie,
  Coherent,    ///< NVLink to the CPU, as on GH200.
  Integrated,  ///< A GPU that shares the host's memory.
  Cpu,         ///< The host's own processor, under OpenCL.
};

struct DeviceFacts {
  int index = 0;  ///< In its back end's order.
  std::string name;
  Attachment attachment = Attachment::Pcie;
  /// Its card's, as sysfs spells it: "0000:3b:00.0". The partitions of a card share it.
  std::optional<std::string> pci_address;
  /// "10de:2330", or empty if sysfs does not list it.
  std::string pci_id;
  /// It is a processor's own graphics, on a machine whose GPUs are its cards.
  bool is_spare_graphics = false;
  /// By the runtime's count.
  std::optional<std::uint64_t> memory_bytes;
  std::optional<std::string> driver_version;
  std::optional<std::uint64_t> cache_bytes;
  /// Set where the API limits a single buffer, whatever memory is free.
  std::optional<std::uint64_t> largest_buffer;
  /// Multiprocessors, compute units or cores.
  std::uint64_t compute_units = 1;
  /// Ten times the major number, plus the minor: 90 for an H100 under CUDA, 94 for an MI300 under
  /// HIP. Zero elsewhere.
  int compute_capability = 0;
  /// Bytes a second, from the memory's clock and width, where it is known how those combine.
  std::optional<double> memory_limit;

  bool is_on_card_of(const DeviceFacts& other) const {
    return index == other.index || (pci_address && pci_address == other.pci_address);
  }
  /// Ends a message that tells someone to look at the card.
  std::string whereabouts() const {
    return pci_address ? "; the card is at PCI address " + *pci_address : "";
  }
  bool uses_host_memory() const {
    return attachment == Attachment::Integrated || attachment == Attachment::Cpu;
  }
};

/// How one device reaches another's memory.
enum class PeerRoute {
  ThroughHost,  ///< The driver stages each copy in host memory.
  Pcie,
  Fabric,  ///< NVLink or Infinity Fabric.
  Direct,  ///< One of the last two, and the driver does not say which.
};

struct PeerLink {
  PeerRoute route = PeerRoute::ThroughHost;
  /// What must be held while copies run, and then given back: a CUDA device has room for only
  /// eight peers, unless NVSwitch joins them.
  std::vector<Handle> access;
};

/// One end of a copy.
struct Place {
  Device* device = nullptr;  ///< Null for host memory.
  void* memory = nullptr;    ///< A host address, or what Device::allocate gave.
  std::size_t offset = 0;

  /// For memory that has addresses, which an OpenCL buffer has not.
  void* address() const { return static_cast<std::byte*>(memory) + offset; }
};

/// At least one end is on the device whose stream runs the copy; between devices, the source.
struct Copy {
  Place to;
  Place from;
  std::size_t size = 0;
};

/// The threads of a block, on a GPU.
inline constexpr unsigned kBlockThreads = 256;

/// One run of a kernel of kernels/kernels.cl.
struct Launch {
  const char* kernel = nullptr;
  /// On a GPU, a multiple of kBlockThreads.
  std::size_t threads = 0;
  /// Numbers, and what Device::allocate gave.
  std::vector<std::uint64_t> arguments;

  /// The arguments as CUDA and HIP take them, which only read them.
  std::vector<void*> addresses() const {
    std::vector<void*> all;
    all.reserve(arguments.size());
    for (const std::uint64_t& each : arguments) all.push_back(const_cast<std::uint64_t*>(&each));
    return all;
  }
};

/// The timestamps that the device takes around some work. Each replaces the stream's previous one.
struct Marks {
  bool start = false;  ///< Before it.
  bool end = false;    ///< After it.
};

/// A queue of copies and kernels that run in order. Its destructor waits for them.
class Stream {
 public:
  virtual ~Stream() = default;
  /// May return before the copy has begun or, with pageable memory, only once it has ended.
  virtual void enqueue(const Copy& copy, Marks marks) = 0;
  /// The device must have loaded its kernels.
  virtual void launch(const Launch& /*launch*/, Marks /*marks*/) {
    throw std::logic_error("this back end runs no kernels");
  }
  /// For a vendor's library, which `queue` calls with the driver's own handle of this stream.
  virtual void lend(const std::function<void(void*)>& /*queue*/, Marks /*marks*/) {
    throw std::logic_error("no library works on this back end's streams");
  }
  /// Waits for the end mark, and not for what was queued after it.
  virtual void wait_for_end() = 0;
  /// Waits for everything.
  virtual void drain() = 0;
  /// By the device's clock, from the start mark of `origin`, a stream of the same device, to this
  /// one's end mark. Both streams must have been waited for.
  virtual Seconds time_since_start_of(const Stream& origin) const = 0;
};

class Device {
 public:
  explicit Device(DeviceFacts facts) : facts_(std::move(facts)) {}
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  virtual ~Device() = default;

  const DeviceFacts& facts() const { return facts_; }
  /// For load_backend(), which adds what the kernel knows.
  DeviceFacts& facts() { return facts_; }

  /// Device memory. Throws OutOfMemory.
  virtual Handle allocate(std::size_t size) = 0;
  /// Page-locked host memory, at the handle's address. Throws OutOfMemory.
  virtual Handle allocate_pinned(std::size_t size) = 0;
  virtual std::unique_ptr<Stream> make_stream() = 0;
  /// Prepares for copies to `peer`, another device of this back end. Throws Skip if the back end
  /// has no such copies.
  virtual PeerLink connect_to(Device& peer) = 0;
  /// Has our kernels compiled, unless they are. Throws Skip if there is no compiler that can.
  virtual void load_kernels() = 0;
  /// The most that could be allocated now. Nothing if the driver does not say.
  virtual std::optional<std::uint64_t> free_memory() { return std::nullopt; }

 private:
  DeviceFacts facts_;
};

}  // namespace ikbench::platform
