#include "harness/services/log.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>

#include "harness/types/service.h"

namespace ikbench::services {

ServiceLog::ServiceLog() {
  ::fcntl(pipe_.read_end.get(), F_SETFL, O_NONBLOCK);
  reader_ = std::thread([this] {
    std::array<pollfd, 2> watched{
        {{pipe_.read_end.get(), POLLIN, 0}, {stop_.read_end.get(), POLLIN, 0}}};
    while (watched[1].revents == 0) {
      ::poll(watched.data(), watched.size(), -1);
      const std::lock_guard lock(mutex_);
      read_what_is_there();
    }
  });
}

ServiceLog::~ServiceLog() {
  stop_.write_end.close();
  reader_.join();
}

void ServiceLog::read_what_is_there() {
  std::array<char, 65536> buffer;  // All that a pipe holds.
  const ssize_t count = ::read(pipe_.read_end.get(), buffer.data(), buffer.size());
  if (count > 0) text_.append(buffer.data(), static_cast<std::size_t>(count));
  if (text_.size() > 2 * kLongestLog) bound_log(text_);
}

std::string ServiceLog::take(bool is_last) {
  const std::lock_guard lock(mutex_);
  read_what_is_there();
  bound_log(text_);
  std::string taken = text_.substr(0, is_last ? text_.size() : text_.find_last_of("\n\r") + 1);
  text_.erase(0, taken.size());
  return taken;
}

}  // namespace ikbench::services
