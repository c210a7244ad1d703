#include "harness/base/json.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "tests/properties/chance.h"

namespace ikbench {
namespace {

std::string any_text(Chance& chance) {
  std::string text;
  for (std::size_t i = chance.below(5); i > 0; --i)
    text += chance.pick({"a", "B", "\"", "\\", "\n", "\x01", "/", "é", "\uFFFD", "\uE000", "😀"});
  return text;
}

Json any_value(Chance& chance, int depth) {
  switch (chance.below(depth == 0 ? 5 : 8)) {
    case 0: return chance.pick<Json>({nullptr, true, false});
    case 1: return static_cast<std::int64_t>(chance.bits()) >> chance.below(64);
    case 2: return static_cast<double>(chance.below(100'000)) / 1000;
    case 3: return any_text(chance);
    case 4: {
      const auto real = std::bit_cast<double>(chance.bits());
      return std::isfinite(real) ? real : 0.5;
    }
    case 5: {
      Json::array_t list(chance.below(4));
      for (Json& item : list) item = any_value(chance, depth - 1);
      return list;
    }
    default: break;
  }
  Json map = Json::object();
  for (std::size_t i = chance.below(6); i > 0; --i) {
    const std::string key = any_text(chance);
    map[key] = any_value(chance, depth - 1);
  }
  return map;
}

Json with_keys_reversed(Json value) {
  if (value.is_array()) {
    for (Json& item : as_list(value)) item = with_keys_reversed(item);
  } else if (value.is_object()) {
    JsonMembers members = members_of(std::move(value));
    std::ranges::reverse(members);
    value = map_of(std::move(members));
    for (auto& [key, member] : as_map(value)) member = with_keys_reversed(member);
  }
  return value;
}

TEST(JsonProperties, TheCanonicalFormDependsOnNothingButTheContent) {
  Chance chance(5);
  for (int trial = 0; trial < 5000; ++trial) {
    const Json value = any_value(chance, 4);
    const std::string canonical = canonical_json(value);
    ASSERT_EQ(canonical_json(parse_json(canonical)), canonical);
    ASSERT_EQ(canonical_json(parse_json(indented_json(with_keys_reversed(value)))), canonical);
  }
}

TEST(JsonProperties, NeighbouringRealsHaveDifferentForms) {
  Chance chance(6);
  for (int trial = 0; trial < 50'000; ++trial) {
    const auto real = std::bit_cast<double>(chance.bits());
    if (!std::isfinite(real)) continue;
    ASSERT_EQ(as_number(parse_json(canonical_json(real))), real);
    ASSERT_NE(canonical_json(real), canonical_json(std::nextafter(real, 0.0)));
  }
}

}  // namespace
}  // namespace ikbench
