#include "harness/suite/yaml/source.h"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/descriptor.h"
#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {
namespace {

constexpr std::size_t kStride = 256;

/// yaml-cpp decodes too, but keeps the text to itself, and diagnostics must quote it. What is no
/// UTF-16 ends the text with a byte that is no UTF-8, to be reported as such.
std::string from_utf16(std::string bytes, bool big_endian) {
  iconv_t converter = ::iconv_open("UTF-8", big_endian ? "UTF-16BE" : "UTF-16LE");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw_errno("cannot decode UTF-16");
  std::string text(2 * bytes.size(), '\xFF');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  ::iconv(converter, &in, &unread, &out, &room);
  ::iconv_close(converter);
  return text.substr(0, text.size() - room + (unread > 0 ? 1 : 0));
}

/// YAML 1.2, section 5.2: a byte order mark, or the zero half of a first ASCII character.
std::string decode(std::string bytes) {
  if (bytes.size() >= 2) {
    const bool big_endian = bytes.starts_with("\xFE\xFF") || bytes[0] == '\0';
    const bool little_endian = bytes.starts_with("\xFF\xFE") || bytes[1] == '\0';
    if (big_endian != little_endian) bytes = from_utf16(bytes, big_endian);
  }
  if (bytes.starts_with("\uFEFF")) bytes.erase(0, 3);
  static const Regex line_end("\r\n?");
  return line_end.replace(std::move(bytes), "\n");
}

void require_text(const SourcePtr& source) {
  const std::string_view text = source->text();
  if (const auto bad = find_invalid_utf8(text)) {
    throw SuiteMistake({source, *bad},
                       fmt::format("byte 0x{:02X} is not UTF-8; the file may be in Latin-1",
                                   static_cast<unsigned char>(text[*bad])),
                       "save the file as UTF-8");
  }
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte >= 0x20 || byte == '\n' || byte == '\t') continue;
    throw SuiteMistake({source, at}, fmt::format("control character 0x{:02X} is not text", byte),
                       "remove it, and save the file as UTF-8");
  }
}

}  // namespace

Source::Source(std::string name, std::filesystem::path folder, std::string text)
    : name_(std::move(name)), folder_(std::move(folder)), text_(std::move(text)) {
  for (std::size_t at = 0; at < text_.size(); ++at) {
    if (text_[at] == '\n' && at + 1 < text_.size()) line_starts_.push_back(at + 1);
  }
  for (std::size_t at = 0; at < text_.size(); at += kStride)
    characters_.push_back(characters_.back() + count_characters(this->text().substr(at, kStride)));
}

std::size_t Source::characters_before(std::size_t offset) const {
  return characters_[offset / kStride] +
         count_characters(text().substr(offset - offset % kStride, offset % kStride));
}

std::size_t Source::line_start(std::size_t offset) const {
  return *(std::ranges::upper_bound(line_starts_, offset) - 1);
}

std::string_view Source::line_at(std::size_t offset) const {
  const auto next = std::ranges::upper_bound(line_starts_, offset);
  const std::size_t start = *(next - 1);
  const std::size_t end =
      next != line_starts_.end() ? *next - 1 : text_.size() - (text_.ends_with('\n') ? 1 : 0);
  return text().substr(start, end - start);
}

SourcePosition Source::position_of(std::size_t offset) const {
  const auto line = std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin();
  const std::size_t start = line_start(offset);
  const std::size_t end = std::min(offset, start + line_at(offset).size());
  return {name_, static_cast<std::size_t>(line),
          characters_before(end) - characters_before(start) + 1};
}

SourcePosition Location::position() const {
  return source ? source->position_of(offset) : SourcePosition();
}

SourcePtr read_source(const std::filesystem::path& path) {
  std::string bytes = read_file(path, kLargestFile);
  const bool too_large = bytes.size() > kLargestFile;
  if (too_large) bytes.resize(256);
  // A suite read from a pipe has no folder of its own.
  const auto folder = std::filesystem::is_regular_file(path) &&
                              !path.string().starts_with("/dev/fd") && path != "/dev/stdin"
                          ? std::filesystem::absolute(path).parent_path()
                          : std::filesystem::current_path();
  auto source = std::make_shared<const Source>(path.string(), std::filesystem::canonical(folder),
                                               decode(std::move(bytes)));
  if (too_large) {
    throw SuiteMistake({source},
                       fmt::format("this file is past the limit of {} MiB", kLargestFile >> 20),
                       "write long lists as ranges, or split it with `include`");
  }
  require_text(source);
  return source;
}

}  // namespace ikbench::suite
