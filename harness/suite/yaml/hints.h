#pragma once

// Finds the cause where yaml-cpp names none, or reads on without a word.

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "harness/suite/yaml/diagnostics.h"
#include "harness/suite/yaml/source.h"

namespace ikbench::suite {

/// Skips the anchor and the tag that may stand before a node.
std::size_t skip_properties(std::string_view text, std::size_t at);

/// The offset just past the quote that closes the one at `at`.
std::optional<std::size_t> find_closing_quote(std::string_view text, std::size_t at);

SuiteMistake unclosed_quote(const SourcePtr& source, std::size_t at);
SuiteMistake unquoted_variable(const SourcePtr& source, std::size_t at);
/// If a tab indents the line that holds `at`.
std::optional<SuiteMistake> tab_indentation(const SourcePtr& source, std::size_t at);

/// Explains yaml-cpp's `message` about offset `at`. All was well up to offset `good`.
/// `open_bracket` is the innermost [ or { that had not been closed.
SuiteMistake explain_syntax_error(const SourcePtr& source, std::size_t good, std::size_t at,
                                  std::optional<std::size_t> open_bracket,
                                  const std::string& message);

}  // namespace ikbench::suite
