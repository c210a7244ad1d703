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
constexpr int kDeepest = 256;
/// The kernel's limit for one message (SCM_MAX_FD).
constexpr std::size_t kMostDescriptors = 253;

struct alignas(cmsghdr) Control {
  std::array<char, CMSG_SPACE(kMostDescriptors * sizeof(int))> bytes;
};

template <typename T>
void put(std::string& out, T plain) {
  out.append(reinterpret_cast<const char*>(&plain), sizeof plain);
}

void put_text(std::string& out, const std::string& text) {
  put<Length>(out, text.size());
  out += text;
}

void encode(std::string& out, const Value& value) {
  put(out, static_cast<char>(value.type()));
  switch (value.type()) {
    case Value::Type::Null: return;
    case Value::Type::Boolean: return put<char>(out, value.boolean() ? 1 : 0);
    case Value::Type::Integer: return put(out, value.integer());
    case Value::Type::Real: return put(out, value.number());
    case Value::Type::Text: return put_text(out, value.text());
    case Value::Type::BigInteger: return put_text(out, value.digits());
    case Value::Type::List:
      put<Length>(out, value.list().size());
      for (const Value& item : value.list()) encode(out, item);
      return;
    case Value::Type::Map:
      put<Length>(out, value.map().size());
      for (const auto& [key, member] : value.map()) {
        put_text(out, key);
        encode(out, member);
      }
      return;
  }
}

[[noreturn]] void garbled() {
  throw std::runtime_error("the worker's message is garbled, or past the limit of 1 GiB");
}

std::string_view take_bytes(std::string_view& in, Length count) {
  if (count > in.size()) garbled();
  const std::string_view taken = in.substr(0, count);
  in.remove_prefix(count);
  return taken;
}

template <typename T>
T take(std::string_view& in) {
  T plain;
  const std::string_view bytes = take_bytes(in, sizeof plain);
  std::memcpy(&plain, bytes.data(), bytes.size());
  return plain;
}

std::string take_text(std::string_view& in) {
  const auto length = take<Length>(in);
  return std::string(take_bytes(in, length));
}

Value decode(std::string_view& in, int depth) {
  if (depth > kDeepest) garbled();
  switch (static_cast<Value::Type>(take<char>(in))) {
    case Value::Type::Null: return {};
    case Value::Type::Boolean: return take<char>(in) != 0;
    case Value::Type::Integer: return take<std::int64_t>(in);
    case Value::Type::Real: return take<double>(in);
    case Value::Type::Text: return take_text(in);
    case Value::Type::BigInteger: return Value::BigInteger{take_text(in)};
    case Value::Type::List: {
      Value::List items;
      for (auto left = take<Length>(in); left > 0; --left) items.push_back(decode(in, depth + 1));
      return items;
    }
    case Value::Type::Map: {
      Value::Map members;
      for (auto left = take<Length>(in); left > 0; --left) {
        std::string key = take_text(in);
        members.emplace_back(std::move(key), decode(in, depth + 1));
      }
      return members;
    }
  }
  garbled();
}

}  // namespace

bool Channel::send(const Value& body, const std::vector<int>& descriptors) const {
  if (descriptors.size() > kMostDescriptors)
    throw std::runtime_error("too many descriptors to pass");
  std::string bytes(sizeof(Length), '\0');
  encode(bytes, body);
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
  do {
    std::string_view in = bytes_;
    if (in.size() < sizeof(Length)) continue;
    const auto length = take<Length>(in);
    if (length > kLargestMessage) garbled();
    if (in.size() < length) continue;
    Message message{decode(in, 0), std::exchange(descriptors_, {})};
    if (!in.empty()) garbled();
    bytes_.clear();
    return message;
  } while (read_some(wait));
  return std::nullopt;
}

}  // namespace ikbench::runner
