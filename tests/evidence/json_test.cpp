#include "harness/base/json.h"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

namespace ikbench {
namespace {

using namespace std::string_literals;

std::string canonical(std::string_view json) {
  return canonical_json(parse_json(json));
}

std::string refusal(std::string_view json) {
  try {
    parse_json(json);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(CanonicalJson, PrintsRealsAsECMAScriptDoes) {
  const std::pair<double, const char*> vectors[] = {
      {3.0, "3"},
      {-0.0, "0"},
      {-12.5, "-12.5"},
      {0.1 + 0.2, "0.30000000000000004"},
      {1e-5, "0.00001"},
      {1.25e-6, "0.00000125"},
      {1.25e-7, "1.25e-7"},
      {2.49e10, "24900000000"},
      {1.5e20, "150000000000000000000"},
      {1e21, "1e+21"},
      {std::numeric_limits<double>::max(), "1.7976931348623157e+308"},
      {std::numeric_limits<double>::denorm_min(), "5e-324"},
      {std::nan(""), "null"},
      {-HUGE_VAL, "null"}};
  for (const auto& [real, expected] : vectors) EXPECT_EQ(canonical_json(real), expected);
}

TEST(CanonicalJson, KeepsEveryDigitOfAnInteger) {
  const std::string integers =
      "[9007199254740993,-9223372036854775808,9223372036854775808,18446744073709551617,"
      "-9223372036854775809,123456789012345678901234567890]";
  EXPECT_EQ(canonical(integers), integers);
}

TEST(CanonicalJson, EscapesOnlyWhatItMust) {
  EXPECT_EQ(canonical(R"("\u0000\u001F\b\t\n\f\r\"\\ \/ \u007f \u00b5 \u2028")"),
            R"("\u0000\u001f\b\t\n\f\r\"\\ / )"
            "\x7f \u00b5 \u2028\"");
}

TEST(CanonicalJson, SortsKeysByUtf16CodeUnits) {
  EXPECT_EQ(canonical(R"({"\uff21":7, "\ud83d\ude80":5, "\ue000":6, "\ud7ff":4, "ab":3, "a":2,
                          "B":{"9":[], "10":{}}, "":1})"),
            "{\"\":1,\"B\":{\"10\":{},\"9\":[]},\"a\":2,\"ab\":3,\"\ud7ff\":4,\"\U0001F680\":5,"
            "\"\ue000\":6,\"\uff21\":7}");
}

TEST(CanonicalJson, RepairsKeysBeforeSortingThem) {
  const Json value{{"\x80", "caf\xe9"}, {"\u00e9", 1}};
  EXPECT_EQ(canonical_json(value), "{\"\u00e9\":1,\"\ufffd\":\"caf\ufffd\"}");
}

TEST(IndentedJson, KeepsTheOrderAndPutsNumbersOnOneLine) {
  const std::string text = R"({
  "z": [1, 2.5, null],
  "a": [
    "text",
    {
      "empty": {},
      "none": [],
      "yes": true
    }
  ]
}
)";
  EXPECT_EQ(indented_json(parse_json(text)), text);
}

TEST(ParseJson, TellsIntegersFromReals) {
  const Json value = parse_json("[1, 1.0, 1e2, 18446744073709551616]");
  EXPECT_TRUE(value[0].is_number_integer());
  EXPECT_TRUE(value[1].is_number_float() && value[2].is_number_float());
  EXPECT_EQ(canonical_json(value[3]), "18446744073709551616");
  EXPECT_EQ(as_number(value[3]), 0x1p64);
}

TEST(ParseJson, NamesTheCauseOfARefusal) {
  const std::pair<std::string, const char*> vectors[] = {
      {R"({"a": {"k": 1, "j": 2, "\u006b": 3}})", "the key 'k' is repeated"},
      {"{}\0{}"s, "NUL byte at offset 2"},
      {"{} {}", "expected end of input"},
      {"", "input"},
      {"[1,\n NaN]", "line 2"},
      {"\"caf\xe9\"", "UTF-8"},
      {R"("\ud800")", "surrogate"},
      {"1e999", "overflow"}};
  for (const auto& [json, cause] : vectors) {
    EXPECT_NE(refusal(json).find(cause), std::string::npos) << refusal(json);
  }
}

TEST(ParseJson, DoesNotQuoteAnUnfinishedString) {
  EXPECT_EQ(refusal(R"({"token": "hunter2)").find("hunter2"), std::string::npos);
}

TEST(ParseJson, AllowsExactly128Levels) {
  const auto nested = [](std::size_t n) { return std::string(n, '[') + std::string(n, ']'); };
  EXPECT_EQ(canonical(nested(128)), nested(128));
  EXPECT_EQ(refusal(nested(129)), "invalid JSON: more than 128 levels of nesting");
  EXPECT_EQ(refusal(nested(1'000'000)), refusal(nested(129)));
}

TEST(ParseJson, FindsOneRepeatAmongManyKeys) {
  std::string json = "{";
  for (int i = 0; i < 300'000; ++i) json += '"' + std::to_string(i) + "\":0,";
  EXPECT_EQ(refusal(json + "\"last\":0}"), "accepted");
  EXPECT_EQ(refusal(json + "\"77\":0}"), "invalid JSON: the key '77' is repeated");
}

}  // namespace
}  // namespace ikbench
