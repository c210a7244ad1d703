#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace ikbench {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }
  void close();

 private:
  int fd_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Pipe();
  Descriptor read_end;
  Descriptor write_end;
};

/// Two connected stream sockets, which close on exec.
std::pair<Descriptor, Descriptor> socket_pair();

/// Throws std::system_error for the current errno: "`what`: No such file or directory".
[[noreturn]] void throw_errno(const std::string& what);

/// `what` names the destination in the exception.
void write_all(int fd, std::string_view bytes, const std::string& what);

/// Reads to the end, or until more than `limit` bytes have come. Throws std::system_error.
std::string read_file(const std::string& path, std::size_t limit);
/// Likewise, but gives nothing if it cannot be read.
std::optional<std::string> try_read_file(const std::string& path, std::size_t limit);

}  // namespace ikbench
