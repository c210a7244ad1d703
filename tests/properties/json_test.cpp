#include "harness/base/json.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/properties/generators.h"

namespace ikbench {
namespace {

std::string any_text() {
  std::string text;
  for (std::size_t i = any_below(5); i > 0; --i)
    text += any_of({"a", "B", "\"", "\\", "\n", "\x01", "/", "é", "\uFFFD", "\uE000", "😀"});
  return text;
}

Json any_value(int depth) {
  switch (any_below(depth == 0 ? 5 : 8)) {
    case 0: return any_of<Json>({nullptr, true, false});
    case 1: return static_cast<std::int64_t>(any_bits()) >> any_below(64);
    case 2: return static_cast<double>(any_below(100'000)) / 1000;
    case 3: return any_text();
    case 4: {
      const auto real = std::bit_cast<double>(any_bits());
      return std::isfinite(real) ? real : 0.5;
    }
    case 5: {
      Json::array_t list(any_below(4));
      for (Json& item : list) item = any_value(depth - 1);
      return list;
    }
    default: break;
  }
  Json map = Json::object();
  for (std::size_t i = any_below(6); i > 0; --i) {
    const std::string key = any_text();
    map[key] = any_value(depth - 1);
  }
  return map;
}

Json with_keys_reversed(Json value) {
  if (value.is_array()) {
    for (Json& item : as_list(value)) item = with_keys_reversed(item);
  } else if (value.is_object()) {
    JsonMembers members = take_members(std::move(value));
    std::ranges::reverse(members);
    value = map_of(std::move(members));
    for (auto& [key, member] : as_map(value)) member = with_keys_reversed(member);
  }
  return value;
}

RC_GTEST_PROP(JsonProperties, TheCanonicalFormDependsOnNothingButTheContent, ()) {
  const Json value = any_value(4);
  const std::string canonical = canonical_json(value);
  RC_ASSERT(canonical_json(parse_json(canonical)) == canonical);
  RC_ASSERT(canonical_json(parse_json(indented_json(with_keys_reversed(value)))) == canonical);
}

RC_GTEST_PROP(JsonProperties, NeighbouringRealsHaveDifferentForms, ()) {
  const auto real = std::bit_cast<double>(any_bits());
  RC_PRE(std::isfinite(real));
  RC_ASSERT(as_number(parse_json(canonical_json(real))) == real);
  RC_ASSERT(canonical_json(real) != canonical_json(std::nextafter(real, 0.0)));
}

}  // namespace
}  // namespace ikbench
