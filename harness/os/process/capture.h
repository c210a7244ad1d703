#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <string>

#include "harness/os/descriptor.h"

namespace ikbench::process {

/// A pipe, and the last `limit` bytes that came through it.
class Capture {
 public:
  explicit Capture(std::size_t limit) : limit_(limit) {}

  /// We hold the write end too, so the pipe never reports an end of its own.
  const Pipe& pipe() const { return pipe_; }
  bool cut() const { return total_ > limit_; }

  /// Takes what the pipe holds now and no more, since a process may outlive the program and go on
  /// writing.
  void read_waiting() {
    int waiting = 0;
    if (::ioctl(pipe_.read_end.get(), FIONREAD, &waiting) != 0) throw_errno("cannot read a pipe");
    if (waiting == 0) return;
    if (text_.size() > 2 * limit_) drop_excess();
    const std::size_t before = text_.size();
    text_.resize(before + static_cast<std::size_t>(waiting));
    const ssize_t got = ::read(pipe_.read_end.get(), &text_[before], text_.size() - before);
    if (got < 0) throw_errno("cannot read a pipe");
    text_.resize(before + static_cast<std::size_t>(got));
    total_ += static_cast<std::size_t>(got);
  }

  std::string finish() {
    read_waiting();
    drop_excess();
    return std::move(text_);
  }

 private:
  void drop_excess() { text_.erase(0, text_.size() - std::min(text_.size(), limit_)); }

  Pipe pipe_;
  std::size_t limit_;
  std::size_t total_ = 0;
  std::string text_;
};

}  // namespace ikbench::process
