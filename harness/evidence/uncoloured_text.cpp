#include "harness/evidence/uncoloured_text.h"

#include <algorithm>

namespace ikbench::evidence {
namespace {

/// The length of the escape character that `text` ends with, or 0.
std::size_t escape_length(std::string_view text) {
  for (const std::string_view escape : {"\x1b", "\\x1b", "\\u001b", "\\u001B", "\\033"}) {
    if (text.ends_with(escape)) return escape.size();
  }
  return 0;
}

}  // namespace

UncolouredText::UncolouredText(std::string_view original) : original_(original) {
  std::size_t done = 0;
  for (std::size_t at = 0; (at = original.find('[', at)) != original.npos; ++at) {
    const std::size_t escape = escape_length(original.substr(done, at - done));
    if (escape == 0) continue;
    const std::size_t last = original.find_first_not_of("0123456789;:", at + 1);
    if (last == original.npos || (original[last] != 'm' && original[last] != 'K')) continue;
    plain_.append(original.substr(done, at - escape - done));
    done = last + 1;
    gaps_.push_back({.at = plain_.size(), .removed = done - plain_.size()});
  }
  if (had_codes()) plain_.append(original.substr(done));
}

Span UncolouredText::in_original(Span span) const {
  const auto removed_before = [&](auto gap) {
    return gap == gaps_.begin() ? 0 : std::prev(gap)->removed;
  };
  return {span.begin + removed_before(std::ranges::upper_bound(gaps_, span.begin, {}, &Gap::at)),
          span.end + removed_before(std::ranges::lower_bound(gaps_, span.end, {}, &Gap::at))};
}

}  // namespace ikbench::evidence
