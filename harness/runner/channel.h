#pragma once

#include <ikbench/json.h>

#include <optional>
#include <string>
#include <vector>

#include "harness/os/descriptor.h"

namespace ikbench::runner {

struct Message {
  Json body;
  std::vector<Descriptor> descriptors;
};

/// Messages over a Unix stream socket, which it does not own. The encoding is CBOR, since JSON
/// would lose NaN, bytes that are not UTF-8, and the difference between 3 and 3.0. The two ends
/// take turns.
class Channel {
 public:
  explicit Channel(int socket) : socket_(socket) {}

  /// False if the other end has gone.
  bool send(const Json& body, const std::vector<int>& descriptors = {}) const;

  /// Gives nothing if the other end has gone or, without `wait`, if more is still to come.
  /// Throws std::runtime_error if the bytes are no message.
  std::optional<Message> receive(bool wait);
  bool closed() const { return closed_; }
  /// What the other end last said of its progress, which it may do out of turn.
  const std::string& progress() const { return progress_; }

 private:
  bool read_some(bool wait);

  int socket_;
  std::string bytes_;
  std::string progress_;
  std::vector<Descriptor> descriptors_;
  bool closed_ = false;
};

}  // namespace ikbench::runner
