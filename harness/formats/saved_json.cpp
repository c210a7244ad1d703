#include "harness/formats/saved_json.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::formats {
namespace {

/// The first habit outside the strings that JSON does not allow, or nullptr.
const char* habit_in(std::string_view text) {
  static const Regex strings(R"re((?s)"(\\.|[^"\\])*"?)re");
  static const Regex habits(R"((:[ 0-9.-]*\d,\d)|(,\s*[\]}])|(#|//|/\*)|'|“|„)");
  const std::string bare = strings.replace(std::string(text), "_");
  const auto found = habits.search(bare);
  if (!found) return nullptr;
  if (!found->at(1).empty())
    return "a number holds a comma: write decimals with a point (LC_ALL=C makes a program do so)";
  if (!found->at(2).empty()) return "a comma follows the last item: remove it";
  return found->at(3).empty() ? "JSON takes only straight double quotes" : "JSON has no comments";
}

}  // namespace

void refuse_other_encodings(std::string_view start) {
  if (start.starts_with("\x1F\x8B") || start.starts_with("PK\x03\x04") ||
      start.starts_with("\x28\xB5\x2F\xFD"))
    throw std::runtime_error("it is compressed; unpack it first");
  // Without a byte order mark, one half of a first ASCII character is zero.
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") ||
      (start.size() > 1 && (start[0] == '\0') != (start[1] == '\0')))
    throw std::runtime_error("it is UTF-16; save it as UTF-8");
}

Json parse_saved_json(std::string_view text) {
  try {
    return parse_json(text);
  } catch (const std::runtime_error& error) {
    const char* habit =
        find_invalid_utf8(text) ? "it may be in Latin-1: save it as UTF-8" : habit_in(text);
    if (habit == nullptr) throw;
    throw std::runtime_error(fmt::format("{}; {}", error.what(), habit));
  }
}

}  // namespace ikbench::formats
