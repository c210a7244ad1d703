#include "harness/suite/read/axis.h"

#include <fmt/format.h>

#include <cmath>
#include <unordered_set>

#include "harness/base/text.h"
#include "harness/suite/read/keys.h"
#include "harness/suite/read/scalar.h"
#include "harness/suite/yaml/limits.h"

namespace ikbench::suite {
namespace {

/// A list's items with spaces between them, as a command reads.
std::string spell_node(const Node& node) {
  auto parts = list_of(node.items, [](const NodePtr& item) { return spell_node(*item); });
  for (const auto& [key, value] : node.entries)
    parts.push_back(key->text + "=" + spell_node(*value));
  if (node.is_list()) return join(parts, " ");
  return node.is_map() ? join(parts, ",") : node.shown();
}

class Range {
 public:
  Range(const Axis& axis, const Node& node) : node_(node) {
    const bool geometric = node.find("times") != nullptr;
    if (!node.find("from") || !node.find("to") || geometric == (node.find("step") != nullptr)) {
      throw SuiteMistake(node, "a range needs `from`, `to`, and either `times` or `step`",
                         "write it as in {from: 4KiB, to: 1GiB, times: 4}");
    }
    if (axis.spelled_as != nullptr) {
      const ParameterType type = axis.spelled_as->type;
      dimension_ = dimension_of(type);
      integers_ = type == ParameterType::Integer;
    }
    from_ = read("from");
    to_ = read("to");
    if (to_ < from_) fail("to", "`to` is below `from`", "swap them");
    if (!geometric) {
      step_ = read("step");
      if (step_ <= 0) fail("step", "`step` must be above zero", "write a larger step");
      return;
    }
    times_ = as_quantity(*node.find("times"), "times", kPlain).value;
    if (times_ <= 1) fail("times", "`times` must be above 1", "write 2, say, or use `step`");
    if (from_ <= 0)
      fail("from", "multiplying needs a `from` above zero", "start higher, or use `step`");
  }

  std::vector<NodePtr> values() const {
    const double steps =
        step_ > 0 ? (to_ - from_) / step_ : std::log(to_ / from_) / std::log(times_);
    const double count = std::floor(steps + 1e-9) + 1;
    if (count > kMostCases) {
      throw SuiteMistake(node_,
                         fmt::format("this range has {:.0f} values, past the limit of {} a run",
                                     count, count_of(kMostCases, "case")),
                         "take larger steps");
    }
    std::vector<NodePtr> values;
    for (int i = 0; i < count; ++i) {
      double value = step_ > 0 ? from_ + i * step_ : from_ * std::pow(times_, i);
      if (integers_ || dimension_ == kSize) value = std::round(value);
      std::string text = spell_quantity(value, *dimension_);
      if (values.empty() || values.back()->text != text) {
        values.push_back(literal(std::move(text), node_.location));
      }
    }
    return values;
  }

 private:
  [[noreturn]] void fail(const char* key, const std::string& message, std::string fix) const {
    throw SuiteMistake(*node_.find(key), message, std::move(fix));
  }

  double read(const char* key) {
    const Node& end = *node_.find(key);
    if (end.unresolved) {
      fail(key, "a range cannot come from the environment, since its values go into case ids",
           "use a variable, and --set it");
    }
    if (integers_) return static_cast<double>(as_integer(end, key));
    const Quantity quantity = as_quantity(end, key, dimension_);
    dimension_ = quantity.dimension;
    return quantity.value;
  }

  const Node& node_;
  std::optional<Dimension> dimension_;
  bool integers_ = false;
  double from_ = 0;
  double to_ = 0;
  double step_ = 0;
  double times_ = 0;
};

/// The items, still unresolved where they were written in place, so that commands split first.
std::vector<NodePtr> written_values(const NodePtr& node, Scope& scope) {
  if (!node->is_list()) return as_items(node);
  std::vector<NodePtr> values;
  for (const NodePtr& item : node->items) {
    const NodePtr list = whole_variable(*item) ? scope.resolve(item) : nullptr;
    if (list && list->is_list()) {
      values.insert(values.end(), list->items.begin(), list->items.end());
    } else {
      values.push_back(item);
    }
    if (values.size() > kMostCases) {
      throw SuiteMistake(
          *node,
          fmt::format("this axis is past the limit of {} a run", count_of(kMostCases, "case")),
          "give it fewer values");
    }
  }
  return values;
}

}  // namespace

AxisValue read_axis_value(const Axis& axis, const NodePtr& written, Scope& scope) {
  AxisValue value{axis, axis.parameter != nullptr
                            ? resolve_parameter(*axis.parameter, written, scope)
                            : scope.resolve(written)};
  if (value.node->is_null()) {
    throw SuiteMistake(*value.node, fmt::format("a value of `{}` is null", axis.name),
                       "give a value; quote the word if you mean it as text");
  }
  if (axis.spelled_as != nullptr) value.setting = convert(*axis.spelled_as, *value.node);
  value.spelled = axis.spelled_as != nullptr && value.node->is_scalar()
                      ? spell_setting(*axis.spelled_as, value.setting.shown)
                      : spell_node(*value.node);
  scope.charge(sizeof value + sizeof(Node) + value.spelled.size() + axis.name.size(), *value.node);
  return value;
}

std::vector<AxisValue> read_axis_values(const Axis& axis, const NodePtr& written, Scope& scope,
                                        Diagnostics& diagnostics) {
  const NodePtr node = scope.unwrap(written);
  std::vector<NodePtr> items;
  if (node->is_map()) {
    const NodePtr range = scope.resolve(node);
    if (!diagnostics.attempt([&] { check_keys(*range, kRangeKeys, "a range", diagnostics); }))
      return {};
    items = Range(axis, *range).values();
  } else {
    items = written_values(node->is_scalar() ? written : node, scope);
  }
  if (items.empty()) {
    throw SuiteMistake(*node, fmt::format("axis '{}' has no values", axis.name),
                       "give it a list or a range, or remove it");
  }
  std::vector<AxisValue> values;
  std::unordered_set<std::string> seen;
  for (const NodePtr& item : items) {
    diagnostics.attempt([&] {
      AxisValue value = read_axis_value(axis, item, scope);
      if (!seen.insert(value.spelled).second) {
        throw SuiteMistake(
            *value.node,
            fmt::format("axis '{}' has {} twice", axis.name, shorten(value.spelled, 40)),
            "remove one: each case needs an id of its own");
      }
      values.push_back(std::move(value));
    });
  }
  return values;
}

std::string matching_key(const std::string& spelled) {
  if (spelled.empty() || !is_digit(spelled.front()) || is_digit(spelled.back())) return spelled;
  try {
    const Quantity quantity = parse_quantity(spelled);
    return spell_quantity(quantity.value, quantity.dimension);
  } catch (const Mistake&) {
    return spelled;
  }
}

}  // namespace ikbench::suite
