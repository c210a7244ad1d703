#include "harness/base/regex.h"

#include <re2/re2.h>

#include "harness/base/mistake.h"
#include "harness/base/text.h"

namespace ikbench {

Regex::Regex(const std::string& pattern) {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  compiled_ = std::make_shared<const RE2>(pattern, options);
  if (!compiled_->ok())
    throw Mistake("this is not a regular expression: " + printable(compiled_->error()),
                  "use RE2's syntax, which has no look-around and no back-references");
}

std::size_t Regex::group_count() const {
  return static_cast<std::size_t>(compiled_->NumberOfCapturingGroups());
}

bool Regex::is_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, *compiled_);
}

std::optional<Regex::Groups> Regex::search(std::string_view text, std::size_t from) const {
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(count));
  if (!compiled_->Match({text.data(), text.size()}, from, text.size(), RE2::UNANCHORED,
                        groups.data(), count))
    return std::nullopt;
  return list_of(groups, [](auto group) { return std::string_view(group.data(), group.size()); });
}

std::string Regex::replace(std::string text, const char* with) const {
  RE2::GlobalReplace(&text, *compiled_, with);
  return text;
}

}  // namespace ikbench
