#pragma once

// The machine that the fake drivers pretend to drive. Two variables describe it, as `key=value`
// words named after the members below:
//
//   FAKE_GPUS="address=0000:3b:00.0 rate=25e9; address=0000:5e:00.0 rate=12e9 width=8"
//   FAKE_HOST="pin_limit=3e8"
//
// On a Slurm node, one with the node's name after it wins: FAKE_GPUS_n2.

#include <atomic>
#include <cstdint>
#include <deque>
#include <limits>
#include <string>

namespace fake {

/// The codes that CUDA and HIP share.
enum Code : int {
  kSuccess = 0,
  kInvalidValue = 1,
  kOutOfMemory = 2,
  kNotInitialized = 3,
  kNoDevice = 100,
  kInvalidDevice = 101,
  kInvalidContext = 201,
  kEccUncorrectable = 214,
  kPeerAccessUnsupported = 217,
  kInvalidHandle = 400,
  kNotReady = 600,
  kPeerAccessAlreadyEnabled = 704,
  kPeerAccessNotEnabled = 705,
  kTooManyPeers = 711,
  kLaunchFailed = 719,
};

/// Thrown inside a fake, and turned into a status before it can leave.
struct Refusal {
  int code;
};

void require(bool condition, int code);

template <typename Body>
int status_of(const Body& body) {
  try {
    body();
    return kSuccess;
  } catch (const Refusal& refusal) {
    return refusal.code;
  }
}

/// Truncates, as the drivers do.
void give_text(const std::string& text, char* out, long room);

inline constexpr double kUnlimited = std::numeric_limits<double>::infinity();

inline constexpr int kStuckBit = 5;

struct Gpu {
  std::string address;
  /// Without one, each has a name of its own.
  std::string model;
  double memory = 4e9;
  /// Bytes a second: across the link in each direction, and delivered within the device.
  double rate = 25e9;
  double local_rate = 500e9;
  /// To the host, if that differs from `rate`.
  double d2h_rate = 0;
  /// What NVML says of the link under load, and at most. With no copy in flight it says Gen1.
  /// With a `max_gen` of 0 it has no link to tell of.
  double gen = 4;
  double width = 16;
  double max_gen = 4;
  double max_width = 16;
  /// A `current_link_speed` file in the simulated sysfs, to be kept in step with `gen` likewise.
  std::string speed_file;
  /// "pcie", "integrated" or "coherent".
  std::string attachment = "pcie";
  /// "khr" or "amd": the one extension through which OpenCL gives its address.
  std::string address_extension = "khr";

  /// "pascal" (also Maxwell to Turing, which retire pages), "ampere", "hopper" or "blackwell":
  /// which counters NVML has.
  std::string architecture = "hopper";
  /// 0 on bare metal, 1 if passed through, and 2 for a vGPU, which has no link and no replays.
  double virtualisation = 0;
  /// The MIG instances that CUDA shows of it. With any on the machine, it shows no whole GPU.
  double mig = 0;
  /// The devices that HIP shows it as, numbered in the PCI function.
  double partitions = 1;
  /// NVLinks: by default 18 where `peers` is "fabric", and otherwise none.
  double nvlinks = -1;
  double nvlinks_down = 0;
  /// NVLink-C2C, for a coherent GPU: how many links, and the bytes a second of each.
  double c2c_links = 10;
  double c2c_links_down = 0;
  double c2c_rate = 44.712e9;

  /// "supported" or "unsupported": whether NVML has the counters that follow.
  std::string health = "supported";
  double clock_events = 0;
  double replays_per_copy = 0;
  double ecc_errors_per_copy = 0;
  /// For each simulated second of copies.
  double replay_rate = 0;
  double nvlink_error_rate = 0;
  double nvlink_crc_rate = 0;
  /// 1 if ECC is on and 0 if it is off, which takes its counters away; -1 if it has none.
  double ecc_mode = 1;
  /// Totals from before the process started, and what else NVML tells of it.
  double earlier_errors = 1000;
  double remap_pending = 0;
  double remap_failed = 0;
  double retired_pages = 0;
  double processes = 0;
  double watts = 70;
  double application_clock = 1980;
  double compute_mode = 0;
  /// 1 if it has fallen off the bus: NVML counts it and cannot reach it.
  double lost = 0;
  /// 1 if NVML counts it and this process may not use it.
  double forbidden = 0;
  /// Any other status of getting its handle, and that of any call that has to reach the GPU.
  double handle_status = 0;
  double failing_status = 0;
  /// Other than 0 if the driver asks for a reset, a reboot or a drain.
  double recovery_action = 0;
  /// 1 if only NVML knows it, as when it failed before CUDA started.
  double unlisted = 0;
  /// 1 if its clocks are changing when NVML is first asked why they are low.
  double changing_clocks = 0;

  /// What happens to a copy of `fault_size` bytes: "drop" (nothing arrives), "truncate" (the last
  /// byte does not), "hang", "crash", or "ecc" (it fails, as does every later copy).
  std::string fault;
  double fault_size = 0;
  /// The device's clock reads this many times the truth.
  double timer_scale = 1;

  /// What other programs hold.
  double memory_in_use = 0;
  /// 0 for the driver's usual one.
  double cache = 0;
  /// Bytes a second, for kernels. The limit is an H100's under CUDA, and an MI300X's under HIP.
  double memory_rate = 3e12;
  /// Of our own kernel, and of the vendor's library in any type.
  double kernel_flops = 20e12;
  double blas_flops = 600e12;
  /// In each allocation, the offset of a word whose kStuckBit reads as 1, and that of one which
  /// shares the first word's cell.
  double stuck_word = -1;
  double aliased_word = -1;
  /// One sum in so many, or that entry of every product, has `sum_error` added.
  double wrong_sum_every = 0;
  double wrong_entry = -1;
  double sum_error = 64;

  /// The next five start once the GPU has worked for so many real seconds.
  double fault_after = 0;
  /// "idle" (kernels do nothing), "hang" or "fail".
  std::string kernel_fault;
  /// The share of its clock that is left.
  double sag = 1;
  /// It is sent once through NVML, and written to the machine's `log_file`.
  double xid = 0;
  /// A line for that file, with _ for each space.
  std::string log_line;
  /// 1 if every call fails from then on, and nothing says why.
  double vanishes = 0;
  /// 0 if NVML will not send its events.
  double sends_events = 1;

  int index = 0;
  std::atomic<std::uint64_t> copies = 0;
  std::atomic<int> busy_streams = 0;
  /// Copies on their way here from a peer.
  std::atomic<int> arriving = 0;
  std::atomic<bool> broken = false;
  /// Simulated seconds: the end of the latest work that the host has waited for.
  std::atomic<double> now = 0;
  /// By the steady clock, in seconds. Zero until it has worked.
  std::atomic<double> first_work = 0;
  std::atomic<bool> has_announced = false;
  std::uint64_t sums = 0;

  std::string name() const;
  /// Called for each copy and kernel. It announces what is due.
  void note_work();
  bool is_faulty_by_now() const;
  /// What a product's entry comes out as.
  float deliver_sum(float sum, std::uint64_t entry);
  /// Counts a stream that starts (1) or stops (-1) having copies in flight.
  void add_busy_streams(int change);
};

struct Machine {
  /// What starting a compute driver, or NVML, returns. OpenCL's codes are the negative ones.
  double init_status = 0;
  double nvml_init_status = 0;
  /// "hang" or "crash": what starting NVML does instead.
  std::string nvml_fault;
  double pin_limit = kUnlimited;
  /// What CUDA returns beyond that limit.
  double pin_status = int{kOutOfMemory};
  /// Bytes a second, shared equally by the GPUs that have copies in flight.
  double uplink_rate = kUnlimited;
  /// "pcie", "none", "one_way" (a GPU reaches only those after it), or "fabric", which carries
  /// `fabric_rate`.
  std::string peers = "pcie";
  double fabric_rate = 300e9;
  /// 1 under confidential computing.
  double confidential = 0;
  /// What loading a module under CUDA, and starting a BLAS library, return.
  double jit_status = 0;
  double blas_status = 0;
  /// "fp8" or "all": what that library has no code for.
  std::string blas_lacks;
  /// The simulated /dev/kmsg.
  std::string log_file;

  std::deque<Gpu> gpus;
};

/// Read from the environment at the first call. A key that it does not know aborts.
Machine& machine();

/// Every copy takes this long before its first byte.
inline constexpr double kLatency = 2e-6;

}  // namespace fake
