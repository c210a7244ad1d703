#pragma once

// What a Launcher and its process say to each other, over the socket that is the process's
// standard input. Both are the same binary, so structs go as they are.

#include <sys/socket.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ikbench::process {

/// A process that starts under this name becomes a launcher and never reaches main().
extern const char* const kLauncherName;

/// Followed by `bytes` of strings, each ending in NUL: the path, the folder, the input, the
/// arguments and the environment.
struct LaunchRequest {
  std::size_t bytes = 0;
  std::size_t argument_count = 0;
};

/// A request, in a message that also carries the program's standard output and error.
struct LaunchMessage {
  using Streams = std::array<int, 2>;

  LaunchMessage() {
    header.msg_iov = &body;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  LaunchMessage(const LaunchMessage&) = delete;
  LaunchMessage& operator=(const LaunchMessage&) = delete;

  void attach(const Streams& streams) {
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_len = CMSG_LEN(sizeof streams);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), streams.data(), sizeof streams);
  }

  Streams attached() const {
    Streams streams{-1, -1};
    const cmsghdr* rights = CMSG_FIRSTHDR(&header);
    if (rights != nullptr && rights->cmsg_len == CMSG_LEN(sizeof streams)) {
      std::memcpy(streams.data(), CMSG_DATA(rights), sizeof streams);
    }
    return streams;
  }

  LaunchRequest request;
  iovec body{&request, sizeof request};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(Streams))> control{};
  msghdr header{};
};

/// Sent once the program has ended and its process group has been killed.
struct LaunchReport {
  /// The errno that kept the program from starting, or zero.
  int error = 0;
  /// As from wait().
  int status = 0;
  double seconds = 0;
  double cpu_seconds = 0;
  std::int64_t max_rss = 0;  ///< Bytes.
};

/// Each gives false if the other side has gone.
bool send_exactly(int socket, const void* data, std::size_t size);
bool receive_exactly(int socket, void* data, std::size_t size);

}  // namespace ikbench::process
