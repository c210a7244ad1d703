#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "harness/platform/mapping.h"
#include "harness/platform/storage/traffic.h"
#include "harness/workloads/storage/block_order.h"
#include "harness/workloads/storage/engine.h"
#include "harness/workloads/storage/meter.h"
#include "harness/workloads/storage/scratch_file.h"
#include "harness/workloads/storage/sectors.h"
#include "harness/workloads/storage/settings.h"

namespace ikbench::storage {

/// What some threads did.
struct Totals {
  explicit Totals(Seconds duration) : reads(duration), writes(duration) {}
  void merge(const Totals& other);

  Meter reads;
  Meter writes;
  /// With the warm-up.
  platform::Traffic traffic;
  std::uint64_t bytes_verified = 0;
};

/// One thread's requests, on its own share of the file. A fault throws std::runtime_error.
class Stream {
 public:
  /// Make it in the thread that runs it, so that its buffers are near that thread.
  Stream(const Settings& settings, const ScratchFile& file, std::size_t index, unsigned depth);

  std::span<std::byte> buffers() const { return {buffers_.data(), buffers_.size()}; }

  /// Keeps the engine's queue full until the duration has passed since `origin`, the end of the
  /// warm-up, or until `stop`; then waits for what is in flight.
  void run(Engine& engine, Clock::time_point origin, const std::atomic<bool>& stop);

  /// Verifies the last blocks read, and reads back a sample of those written. Not timed.
  void verify();

  const Totals& totals() const { return totals_; }

 private:
  struct Slot {
    Request request;
    Seconds begun{0};
    Seconds submitted{0};
  };

  const Request& prepare(unsigned slot);
  void submit(Engine& engine, std::span<const unsigned> slots, Clock::time_point origin);
  void complete(const Completion& completion, Seconds now);
  void require_sound(std::span<const std::byte> bytes, std::uint64_t offset);

  const Settings& settings_;
  int fd_;
  Sectors sectors_;
  Random random_;
  std::uint32_t writer_;
  std::uint64_t start_;
  BlockOrder read_order_;
  BlockOrder write_order_;
  platform::Mapping buffers_;
  std::vector<Slot> slots_;
  std::uint64_t reads_ = 0;
  std::uint64_t writes_ = 0;
  /// An even sample of the offsets written.
  std::vector<std::uint64_t> written_;
  Totals totals_;
};

}  // namespace ikbench::storage
