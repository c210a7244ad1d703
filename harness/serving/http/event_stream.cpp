#include "harness/serving/http/event_stream.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "harness/base/text.h"

namespace ikbench::serving {

std::optional<EventStream::Event> EventStream::next(std::string_view& bytes) {
  if (std::exchange(given_, false)) data_.clear();
  while (!bytes.empty()) {
    if (std::exchange(after_return_, false) && bytes.front() == '\n') {
      bytes.remove_prefix(1);
      continue;
    }
    const std::size_t feed = std::min(bytes.find('\n'), bytes.size());
    const std::size_t end = std::min(bytes.substr(0, feed).find('\r'), feed);
    if (held() + end > kLargestEvent)
      throw std::runtime_error("an event is past the limit of 16 MiB");
    std::string_view line = bytes.substr(0, end);
    if (end == bytes.size()) {
      line_.append(std::exchange(bytes, {}));
      break;
    }
    after_return_ = bytes[end] == '\r';
    bytes.remove_prefix(end + 1);
    if (!line_.empty()) line = line_.append(line);
    if (!line.empty()) {
      take_line(line);
      line_.clear();
      continue;
    }
    const bool is_error = std::exchange(is_error_, false);
    if (const std::string_view data = trim(data_); !data.empty() || is_error) {
      given_ = true;
      return Event{data, is_error};
    }
    data_.clear();
  }
  return std::nullopt;
}

void EventStream::take_line(std::string_view line) {
  if (std::exchange(first_line_, false) && line.starts_with("\uFEFF")) line.remove_prefix(3);
  const std::size_t colon = std::min(line.find(':'), line.size());
  const std::string_view field = line.substr(0, colon);
  std::string_view value = line.substr(std::min(colon + 1, line.size()));
  if (value.starts_with(' ')) value.remove_prefix(1);
  if (field == "data" || field == "error") data_.append(value).push_back('\n');
  if (field == "error" || (field == "event" && trim(value) == "error")) is_error_ = true;
}

}  // namespace ikbench::serving
