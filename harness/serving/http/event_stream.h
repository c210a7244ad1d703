#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace ikbench::serving {

/// Splits server-sent events (HTML Living Standard, 9.2.6) as their bytes come, wherever a read
/// ends.
class EventStream {
 public:
  static constexpr std::size_t kLargestEvent = 16 << 20;

  struct Event {
    /// Without white space around it.
    std::string_view data;
    /// By `event: error`, or the `error:` field of older llama.cpp.
    bool is_error = false;
  };

  /// Takes from `bytes` up to the end of the next event, which lasts until the next call. Gives
  /// nothing once all are taken. Throws std::runtime_error past kLargestEvent.
  std::optional<Event> next(std::string_view& bytes);

  /// The bytes of an event that has not ended.
  std::size_t held() const { return line_.size() + (given_ ? 0 : data_.size()); }

 private:
  void take_line(std::string_view line);

  std::string line_;
  std::string data_;
  bool is_error_ = false;
  bool given_ = false;
  bool after_return_ = false;
  bool first_line_ = true;
};

}  // namespace ikbench::serving
