#pragma once

#include <cstddef>
#include <string>

namespace ikbench {

/// Lines and columns count from 1, columns in characters. Line 0 means the file as a whole.
struct SourcePosition {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

/// "suites/pcie.yaml:14:7".
std::string spell(const SourcePosition& position);

struct Diagnostic {
  bool is_error = true;
  SourcePosition position;
  std::string message;
  std::string fix;
  std::string note;
  /// The line that `position` is on, and how many of its characters to underline.
  std::string line_text;
  std::size_t width = 1;
};

/// As a compiler would print it, with a final newline.
std::string render(const Diagnostic& diagnostic);

}  // namespace ikbench
