#pragma once

// Copies on a simulated clock. Bytes move only when the host waits for them, and an event has a
// time only then, so a caller that forgets to wait gets wrong data or a refusal.

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>

#include "tests/fake_drivers/handles.h"
#include "tests/fake_drivers/machine.h"
#include "tests/fake_drivers/memory.h"

namespace fake {

class Stream;

/// A place in a stream.
struct Mark {
  std::shared_ptr<Stream> stream;  ///< Null until it is recorded.
  std::uint64_t copies_before = 0;
  double time = 0;  ///< Seconds, as the device's clock reads.

  void wait() const;
  bool reached() const;
};

/// For one thread at a time.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  /// Unless it `is_coherent`, the host sees what is copied to it only after wait(), not a mark.
  explicit Stream(Gpu& gpu, bool is_coherent = true) : gpu_(gpu), is_coherent_(is_coherent) {}

  Gpu& gpu() const { return gpu_; }

  /// With pageable memory this blocks, for twice as long as the device's clock shows.
  void copy(const Region& to, const Region& from, std::size_t size);
  /// Runs a kernel at once, after all that is queued. `work` gives its simulated seconds.
  void compute(const std::function<double()>& work);
  Mark mark();
  void wait();

 private:
  friend struct Mark;

  struct Pending {
    Region to;
    Region from;
    std::size_t size;
    double end;
  };

  double rate_between(const Region& to, const Region& from) const;
  void enqueue(const Region& to, const Region& from, std::size_t size, double duration);
  void deliver(const Pending& copy);
  void finish_first(std::uint64_t copies);

  Gpu& gpu_;
  bool is_coherent_;
  double clock_ = 0;
  std::uint64_t finished_ = 0;
  std::deque<Pending> pending_;
  /// By destination: copies that have ended, and that the host cannot see yet.
  std::map<std::byte*, Pending> unseen_;
};

/// CUDA's and HIP's, which their BLAS libraries take too.
Handles<std::shared_ptr<Stream>>& driver_streams();

/// Without a link that is up, peers fall back to PCIe.
bool is_fabric_between(const Gpu& one, const Gpu& other);
bool can_access_peer(const Gpu& from, const Gpu& to);
/// Lets `from` reach `to`'s memory. Until then their copies are staged, at half the rate.
void enable_peer_access(const Gpu& from, const Gpu& to);
void disable_peer_access(const Gpu& from, const Gpu& to);
/// How many others `from` has been let reach.
std::ptrdiff_t count_peers(const Gpu& from);

/// Milliseconds, with the refusals that cuEventElapsedTime and hipEventElapsedTime share.
float milliseconds_between(const Mark& start, const Mark& end);

}  // namespace fake
