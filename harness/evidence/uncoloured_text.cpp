#include "harness/evidence/uncoloured_text.h"

#include "harness/base/regex.h"
#include "harness/base/text.h"

namespace ikbench::evidence {

UncolouredText::UncolouredText(std::string_view original) : original_(original) {
  static const Regex code(R"((?:\x1b|\\x1b|\\u001[bB]|\\033)\[[0-9;:]*[mK])");
  if (!contains(original, "[")) return;
  std::size_t done = 0;
  while (const auto found = code.search(original, done)) {
    plain_.append(original.begin() + done, found->front().begin());
    done = static_cast<std::size_t>(found->front().end() - original.begin());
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
