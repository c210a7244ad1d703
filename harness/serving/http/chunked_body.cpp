#include "harness/serving/http/chunked_body.h"

#include <algorithm>
#include <charconv>

namespace ikbench::serving {
namespace {

constexpr int kMostDigits = 16;
constexpr std::string_view kEndOfLine = "\r\n";

}  // namespace

std::string_view ChunkedBody::next(std::string_view& bytes) {
  for (; !bytes.empty() && part_ != Part::Data; bytes.remove_prefix(1)) take(bytes.front());
  const std::string_view piece = bytes.substr(0, std::min<std::uint64_t>(left_, bytes.size()));
  bytes.remove_prefix(piece.size());
  left_ -= piece.size();
  if (part_ == Part::Data && left_ == 0) part_ = Part::EndOfData;
  return piece;
}

void ChunkedBody::take(char byte) {
  if (part_ == Part::Size) {
    unsigned digit = 0;
    const bool is_digit = std::from_chars(&byte, &byte + 1, digit, 16).ec == std::errc();
    if (is_digit && ++digits_ <= kMostDigits) {
      left_ = left_ * 16 + digit;
      return;
    }
    part_ = is_digit || left_ == 0 ? Part::Over : Part::RestOfSizeLine;
    digits_ = 0;
  }
  if (byte != '\n') return;
  if (part_ == Part::RestOfSizeLine) {
    part_ = Part::Data;
  } else if (part_ == Part::EndOfData) {
    part_ = Part::Size;
  }
}

std::size_t length_of_plain_chunks(std::string_view bytes) {
  std::size_t length = 0;
  while (true) {
    std::string_view rest = bytes.substr(length);
    std::uint32_t size = 0;
    const std::string_view head = rest.substr(0, kMostDigits);
    const char* end = std::from_chars(head.data(), head.data() + head.size(), size, 16).ptr;
    rest.remove_prefix(static_cast<std::size_t>(end - head.data()));
    const std::size_t framed = size + 2 * kEndOfLine.size();
    if (size == 0 || rest.size() < framed || !rest.starts_with(kEndOfLine) ||
        !rest.substr(0, framed).ends_with(kEndOfLine)) {
      return length;
    }
    length = bytes.size() - rest.size() + framed;
  }
}

}  // namespace ikbench::serving
