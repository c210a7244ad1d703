#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "harness/base/diagnostic.h"

namespace ikbench::suite {

/// The text of a file or of a --set, as UTF-8 with plain newlines.
class Source {
 public:
  Source(std::string name, std::filesystem::path folder, std::string text);

  /// What its relative paths start from. Absolute.
  const std::filesystem::path& folder() const { return folder_; }
  std::string_view text() const { return text_; }

  SourcePosition position_of(std::size_t offset) const;
  /// The offset at which the line that holds `offset` starts, and that line without its newline.
  std::size_t line_start(std::size_t offset) const;
  std::string_view line_at(std::size_t offset) const;

 private:
  std::size_t characters_before(std::size_t offset) const;

  std::string name_;
  std::filesystem::path folder_;
  std::string text_;
  std::vector<std::size_t> line_starts_{0};
  /// The characters before each stride of bytes. A file that a program wrote may be one line.
  std::vector<std::size_t> characters_{0};
};

using SourcePtr = std::shared_ptr<const Source>;

struct Location {
  SourcePtr source;
  std::size_t offset = 0;
  std::size_t length = 1;

  SourcePosition position() const;
};

/// Takes UTF-8 or UTF-16, with any line ends. Throws std::system_error if the file cannot be
/// read, and SuiteMistake if it is too large or not text.
SourcePtr read_source(const std::filesystem::path& path);

}  // namespace ikbench::suite
