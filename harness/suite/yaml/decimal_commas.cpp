#include "harness/suite/yaml/decimal_commas.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/suite/yaml/diagnostics.h"

namespace ikbench::suite {
namespace {

/// With its quotes, if it has any.
std::string_view written(const Node& node) {
  return node.location.source->text().substr(node.location.offset, node.location.length);
}

std::size_t end_of(const Node& node) {
  return node.location.offset + node.location.length;
}

/// Whether a bare comma parts them, with a digit on each side.
bool are_joined(const Node& first, const Node& second) {
  return first.is_scalar() && second.is_scalar() && second.location.offset == end_of(first) + 1 &&
         first.location.length > 0 && second.location.length > 0 &&
         is_digit(written(first).back()) && is_digit(written(second).front());
}

[[noreturn]] void refuse(const Node& first, const Node& second) {
  const Location both{first.location.source, first.location.offset,
                      end_of(second) - first.location.offset};
  throw SuiteMistake(
      both,
      fmt::format("'{},{}' could be one value or two, since a comma starts a new item",
                  shorten(first.text, 30), shorten(second.text, 30)),
      "write decimals with a point, and no thousands separator; or put a space after the comma, "
      "or quotes around the value");
}

}  // namespace

void refuse_decimal_commas(const Node& bracketed) {
  const std::vector<Entry>& entries = bracketed.entries;
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].value->is_null() && are_joined(*entries[i - 1].value, *entries[i].key))
      refuse(*entries[i - 1].value, *entries[i].key);
  }
  const std::vector<NodePtr>& items = bracketed.items;
  const bool spaces_its_items = std::ranges::any_of(items, [](const NodePtr& item) {
    const std::string_view text = item->location.source->text();
    return item->is_scalar() && text.substr(std::min(end_of(*item), text.size())).starts_with(", ");
  });
  for (std::size_t i = 1; i < items.size(); ++i) {
    const Node& first = *items[i - 1];
    const Node& second = *items[i];
    if (!are_joined(first, second)) continue;
    // No number has two decimal commas, so [512,1024,4k] is three.
    const bool in_a_run = i > 1 && are_joined(*items[i - 2], first);
    static const Regex decimal_with_unit(R"(^\d*,\d*\D+$)");
    if (spaces_its_items || (!in_a_run && decimal_with_unit.is_in(first.text + "," + second.text)))
      refuse(first, second);
  }
}

}  // namespace ikbench::suite
