#pragma once

// HTTP/1.1's chunked framing (RFC 9112, section 7.1), taken apart as the bytes arrive.

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace ikbench::serving {

/// It reports no errors, since libcurl sees the same framing and does. Nothing comes out after the
/// last chunk or a fault.
class ChunkedBody {
 public:
  /// The next piece of the body, taken off the front of `bytes`. Empty once those are used up.
  std::string_view next(std::string_view& bytes);

  /// Whether the next byte starts a chunk.
  bool between_chunks() const { return part_ == Part::Size && digits_ == 0; }

 private:
  enum class Part : std::uint8_t { Size, RestOfSizeLine, Data, EndOfData, Over };

  void take(char byte);

  Part part_ = Part::Size;
  int digits_ = 0;
  std::uint64_t left_ = 0;
};

/// The length of the chunks that `bytes` starts with, as far as they are whole, hold data, and are
/// framed in the plainest way.
std::size_t length_of_plain_chunks(std::string_view bytes);

}  // namespace ikbench::serving
