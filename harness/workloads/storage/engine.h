#pragma once

// The ways to ask the kernel for I/O.

#include <ikbench/units.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace ikbench::storage {

struct Request {
  /// Below the depth, and used by no other request in flight.
  unsigned slot = 0;
  bool is_write = false;
  std::uint64_t offset = 0;
  std::span<std::byte> buffer;
};

struct Completion {
  unsigned slot = 0;
  /// The bytes moved, or minus errno.
  std::int64_t outcome = 0;
};

/// One thread's queue. Any thread may make it; one alone calls the rest, and destroys it.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The most requests that it can have in flight.
  virtual unsigned depth() const = 0;
  /// Comes first. Every request's buffer lies in `buffers`. True if they are now registered with
  /// the kernel, which spares it pinning their pages each time.
  virtual bool begin(std::span<std::byte> /*buffers*/) { return false; }
  virtual void queue(const Request& request) = 0;
  /// Submits what is queued, without waiting. An engine that cannot leaves it to exchange().
  virtual void submit() {}
  /// Submits what is queued, and waits until some request is done. The span lasts until the next
  /// call.
  virtual std::span<const Completion> exchange() = 0;
  /// Time spent in calls that should only have queued requests, where that can be told.
  virtual Seconds time_submitting() const { return Seconds(0); }
};

// These throw std::system_error if the system does not allow the engine.
std::unique_ptr<Engine> make_io_uring(int fd, unsigned depth);
std::unique_ptr<Engine> make_libaio(int fd, unsigned depth);
std::unique_ptr<Engine> make_psync(int fd, unsigned depth);

inline constexpr const char* kAutoEngine = "auto";

/// `auto`, then the engines in the order in which it tries them.
std::vector<std::string> engine_choices();

struct Engines {
  std::string name;
  std::vector<std::unique_ptr<Engine>> queues;
  /// Why each engine that `auto` prefers was passed over.
  std::vector<std::string> refusals;
};

/// `count` queues of one engine. Throws Skip if the system does not allow one that is named.
Engines make_engines(const std::string& choice, int fd, unsigned depth, std::size_t count);

}  // namespace ikbench::storage
