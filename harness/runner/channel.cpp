#include "harness/runner/channel.h"

#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <stdexcept>

namespace ikbench::runner {
namespace {

using Length = std::uint64_t;

constexpr Length kLargestMessage = Length{1} << 30;

/// The kernel's limit for one message (SCM_MAX_FD).
constexpr std::size_t kMostDescriptors = 253;

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(kMostDescriptors * sizeof(int))> bytes;
};

[[noreturn]] void garbled() {
  throw std::runtime_error("the worker's message is garbled, or past the limit of 1 GiB");
}

}  // namespace

bool Channel::send(const Json& body, const std::vector<int>& descriptors) const {
  if (descriptors.size() > kMostDescriptors)
    throw std::runtime_error("too many descriptors to pass");
  std::string bytes(sizeof(Length), '\0');
  Json::to_cbor(body, bytes);
  const Length length = bytes.size() - sizeof(Length);
  std::memcpy(bytes.data(), &length, sizeof length);

  Control control{};
  for (std::size_t sent = 0; sent < bytes.size();) {
    iovec part{bytes.data() + sent, bytes.size() - sent};
    msghdr header{.msg_iov = &part, .msg_iovlen = 1};
    if (sent == 0 && !descriptors.empty()) {
      const std::size_t size = descriptors.size() * sizeof(int);
      header.msg_control = &control;
      header.msg_controllen = CMSG_SPACE(size);
      cmsghdr* rights = CMSG_FIRSTHDR(&header);
      rights->cmsg_level = SOL_SOCKET;
      rights->cmsg_type = SCM_RIGHTS;
      rights->cmsg_len = CMSG_LEN(size);
      std::memcpy(CMSG_DATA(rights), descriptors.data(), size);
    }
    const ssize_t count = ::sendmsg(socket_, &header, MSG_NOSIGNAL);
    if (count < 0 && errno == EBADF) throw_errno("cannot pass a descriptor");
    if (count < 0 && errno != EINTR) return false;
    if (count > 0) sent += static_cast<std::size_t>(count);
  }
  return true;
}

bool Channel::read_some(bool wait) {
  std::array<char, 65536> buffer;
  Control control;
  iovec part{buffer.data(), buffer.size()};
  msghdr header{
      .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
  const ssize_t count = ::recvmsg(socket_, &header, MSG_CMSG_CLOEXEC | (wait ? 0 : MSG_DONTWAIT));
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return wait;
  closed_ = count <= 0;
  if (closed_) return false;
  bytes_.append(buffer.data(), static_cast<std::size_t>(count));
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
    std::vector<int> numbers((rights->cmsg_len - CMSG_LEN(0)) / sizeof(int));
    std::memcpy(numbers.data(), CMSG_DATA(rights), numbers.size() * sizeof(int));
    for (const int number : numbers) descriptors_.emplace_back(number);
  }
  return true;
}

std::optional<Message> Channel::receive(bool wait) {
  while (true) {
    Length length = 0;
    if (bytes_.size() >= sizeof length) std::memcpy(&length, bytes_.data(), sizeof length);
    if (length > kLargestMessage) garbled();
    if (bytes_.size() < sizeof length + length) {
      if (!read_some(wait)) return std::nullopt;
      continue;
    }
    const char* start = bytes_.data() + sizeof length;
    Json body = Json::from_cbor(start, start + length, true, false);
    if (body.is_discarded()) garbled();
    bytes_.erase(0, sizeof length + length);
    const bool is_progress = lookup(body, "progress").is_string();
    progress_ = is_progress ? as_text(body, "progress") : "";
    if (!is_progress) return Message{std::move(body), std::exchange(descriptors_, {})};
  }
}

}  // namespace ikbench::runner
