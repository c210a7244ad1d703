#include "harness/types/service.h"

#include <algorithm>

#include "harness/base/text.h"

namespace ikbench {

std::string service_url() {
  return "http://127.0.0.1:" + std::string(kPortMark);
}

Json with_port(Json value, int port) {
  if (value.is_array()) {
    for (Json& item : as_list(value)) item = with_port(std::move(item), port);
  } else if (value.is_object()) {
    for (JsonMember& member : as_map(value))
      member.second = with_port(std::move(member.second), port);
  } else if (value.is_string()) {
    return replace_all(as_text(value), kPortMark, std::to_string(port));
  }
  return value;
}

bool is_http_url(std::string_view text) {
  const std::string start = to_lower(text.substr(0, 8));
  return start.starts_with("http://") || start == "https://";
}

void bound_log(std::string& log) {
  if (log.size() <= kLongestLog) return;
  constexpr std::size_t kHead = kLongestLog / 4;
  constexpr std::size_t kTail = kLongestLog / 2;
  const std::size_t from = log.find_last_of("\n\r", kHead) + 1;
  const std::size_t to = std::min(log.find_first_of("\n\r", log.size() - kTail), log.size());
  log.replace(from, to - from, "[lines left out]");
}

}  // namespace ikbench
