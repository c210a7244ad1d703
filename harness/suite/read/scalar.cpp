#include "harness/suite/read/scalar.h"

#include <fmt/format.h>

#include <charconv>

#include "harness/base/text.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {
namespace {

/// YAML 1.1 reads 010 as eight and YAML 1.2 as ten, so we read it as neither.
void refuse_leading_zero(const Node& node) {
  std::string_view digits = trim(node.text);
  if (digits.starts_with('-') || digits.starts_with('+')) digits.remove_prefix(1);
  if (digits.size() < 2 || digits[0] != '0' || !is_digit(digits[1])) return;
  throw SuiteMistake(
      node, fmt::format("'{}' has a leading zero, so it could be octal", shorten(node.shown(), 40)),
      "remove the zero");
}

/// Keeps a value from the environment out of the message.
SuiteMistake placed(const Node& node, const Mistake& mistake, std::string_view what) {
  return {
      node,
      node.unresolved ? fmt::format("'{}' does not suit `{}`", node.shown(), what) : mistake.what(),
      mistake.fix()};
}

}  // namespace

const std::string& as_text(const Node& node, std::string_view what) {
  if (node.is_scalar() || (!node.is_null() && !node.text.empty())) return node.text;
  throw SuiteMistake(
      node, fmt::format("`{}` needs a single value, but has {}", what, describe(node)),
      node.is_null()   ? "give it a value, or remove it"
      : node.is_list() ? "give one value; to try several, make it an axis of `matrix`"
                       : "give one value; quote text that holds ': ' or starts with '{'");
}

const std::string& as_name(const Node& node, std::string_view what) {
  as_text(node, what);
  if (trim(node.text).empty()) {
    throw SuiteMistake(node, fmt::format("`{}` is empty", what), "give it a value");
  }
  return node.shown();
}

bool as_boolean(const Node& node, std::string_view what) {
  const std::string word = to_lower(as_text(node, what));
  if (word == "true" || word == "false") return word == "true";
  throw SuiteMistake(
      node, fmt::format("`{}` is true or false, not '{}'", what, shorten(node.shown(), 40)),
      "write true or false");
}

std::string as_choice(const Node& node, std::string_view what,
                      const std::vector<std::string>& words) {
  std::string word = to_lower(trim(as_text(node, what)));
  if (find_in(words, word) != nullptr) return word;
  throw SuiteMistake(node, fmt::format("`{}` cannot be '{}'", what, shorten(node.shown(), 40)),
                     suggest(word, words));
}

std::int64_t as_integer(const Node& node, std::string_view what) {
  std::string_view text = trim(as_text(node, what));
  refuse_leading_zero(node);
  if (text.starts_with('+')) text.remove_prefix(1);
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size()) return value;
  const bool too_large = error == std::errc::result_out_of_range;
  throw SuiteMistake(node,
                     fmt::format("`{}` needs a whole number, and '{}' is {}", what,
                                 shorten(node.shown(), 40), too_large ? "too large" : "not one"),
                     too_large ? "write a smaller one" : "write it in plain digits, such as 1000");
}

Quantity as_quantity(const Node& node, std::string_view what, std::optional<Dimension> dimension) {
  const std::string& text = as_text(node, what);
  refuse_leading_zero(node);
  try {
    return parse_quantity(text, dimension);
  } catch (const Mistake& mistake) {
    throw placed(node, mistake, what);
  }
}

std::vector<NodePtr> as_items(const NodePtr& node) {
  if (!node || node->is_null()) return {};
  return node->is_list() ? node->items : std::vector{node};
}

const std::vector<Entry>& as_entries(const NodePtr& node, std::string_view what,
                                     std::string_view example) {
  static const std::vector<Entry> none;
  if (!node || node->is_null()) return none;
  if (node->is_map()) return node->entries;
  throw SuiteMistake(*node, fmt::format("{} must be a map, but is {}", what, describe(*node)),
                     fmt::format("write it as in {}", example));
}

void require_range(const Node& node, std::string_view what, double value, Dimension dimension,
                   std::optional<double> minimum, std::optional<double> maximum) {
  const bool low = minimum && value < *minimum;
  if (!low && !(maximum && value > *maximum)) return;
  throw SuiteMistake(
      node,
      fmt::format("'{}' is too {} for `{}`", shorten(node.shown(), 40), low ? "small" : "large",
                  what),
      fmt::format("write {} or {}", spell_quantity(low ? *minimum : *maximum, dimension),
                  low ? "more" : "less"));
}

}  // namespace ikbench::suite
