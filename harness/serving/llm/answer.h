#pragma once

// What a server said, kept for the later turns of a conversation.

#include <string>
#include <string_view>
#include <vector>

#include "harness/serving/llm/chunk.h"
#include "harness/serving/llm/exchange.h"

namespace ikbench::serving {

class Answer {
 public:
  /// `event` is the JSON that `chunk` was read from. Throws std::runtime_error if it is garbled.
  void take(const Chunk& chunk, std::string_view event);
  std::size_t bytes() const { return bytes_; }

  /// Adds this answer to `history`, and then the messages of the `next` turn. Reasoning is left
  /// out, as chat clients do, unless there is nothing else.
  ///
  /// Servers insist that each tool call has its result. So the results in `next` answer this
  /// answer's own calls, or if it made none that is whole, the `recorded_calls` that they had
  /// followed. A call that has no result gets an empty one.
  void add_to(std::vector<Message>& history, std::vector<Message> next,
              const Json& recorded_calls) const;

 private:
  struct Call {
    std::string id;
    std::string name;
    std::string arguments;
  };

  void take_call(const Json& piece);
  /// Null unless each has a name, and JSON for its arguments.
  Json whole_calls(std::size_t place) const;

  std::string text_;
  std::string reasoning_;
  std::vector<Call> calls_;
  std::size_t bytes_ = 0;
};

}  // namespace ikbench::serving
