#include "harness/services/ports.h"

#include <netinet/in.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdint>

#include "harness/os/descriptor.h"

namespace ikbench::services {
namespace {

struct Endpoint {
  explicit Endpoint(int port)
      : address{.sin_family = AF_INET,
                .sin_port = htons(static_cast<std::uint16_t>(port)),
                .sin_addr = {htonl(INADDR_LOOPBACK)}} {
    if (!socket) throw_errno("cannot make a socket");
  }
  sockaddr* generic() { return reinterpret_cast<sockaddr*>(&address); }

  Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  sockaddr_in address;
  socklen_t length = sizeof address;
};

}  // namespace

int find_free_port() {
  Endpoint any(0);
  if (::bind(any.socket.get(), any.generic(), any.length) != 0 ||
      ::getsockname(any.socket.get(), any.generic(), &any.length) != 0) {
    throw_errno("cannot find a free port");
  }
  return ntohs(any.address.sin_port);
}

bool accepts_connections(int port) {
  Endpoint there(port);
  // A listener whose queue is full leaves us waiting.
  const timeval patience{.tv_sec = 1};
  ::setsockopt(there.socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  return ::connect(there.socket.get(), there.generic(), there.length) == 0 || errno == EINPROGRESS;
}

}  // namespace ikbench::services
