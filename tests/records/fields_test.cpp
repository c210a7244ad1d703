#include "harness/base/fields.h"

#include <gtest/gtest.h>

#include "harness/types/verdict.h"

namespace ikbench {
namespace {

struct Shelf {
  std::string name;
  std::optional<Seconds> wait;
  std::vector<Verdict> verdicts;
  int later = 7;
  bool applies = true;
  int note = 0;
};

void fields(auto& field, Shelf& shelf) {
  field("name", shelf.name);
  field("wait", shelf.wait);
  field("verdicts", shelf.verdicts);
  field.added("later", shelf.later);
  field.sparse("applies", shelf.applies, true);
  field.write_only("note", shelf.note);
}

std::string refusal_of(const char* text) {
  try {
    decode<Shelf>(parse_json(text));
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Fields, AreWrittenInTheirOrderAndASparseOneOnlyIfUnusual) {
  EXPECT_EQ(compact_json(encode(Shelf{"a", Seconds(1.5), {Verdict::NotRun}})),
            R"({"name":"a","wait":1.5,"verdicts":["NOT RUN"],"later":7,"note":0})");
  EXPECT_EQ(compact_json(encode(Shelf{.applies = false})),
            R"({"name":"","wait":null,"verdicts":[],"later":7,"applies":false,"note":0})");
}

TEST(Fields, ThatAnEarlierReleaseLackedKeepTheirDefaultsAndUnknownOnesAreIgnored) {
  const auto shelf =
      decode<Shelf>(parse_json(R"({"name":"a","verdicts":["FAIL"],"note":3,"new":1})"));
  EXPECT_EQ(shelf.verdicts, std::vector{Verdict::Fail});
  EXPECT_EQ(std::tuple(shelf.later, shelf.applies, shelf.note), std::tuple(7, true, 0));
  EXPECT_EQ(decode<Shelf>(encode(Shelf{.later = 8})).later, 8);
}

TEST(Fields, AMissingOrWrongOneIsNamed) {
  EXPECT_EQ(refusal_of(R"({"verdicts":[]})"), "in `name`, a value is not text");
  EXPECT_EQ(refusal_of(R"({"name":"a","verdicts":["FINE"]})"),
            "in `verdicts`, the name 'FINE' is unknown");
  EXPECT_EQ(refusal_of(R"({"name":"a","verdicts":[],"later":9223372036854775808})"),
            "in `later`, a value is not an integer");
  EXPECT_EQ(refusal_of(R"({"name":"a","verdicts":[],"later":4294967297})"),
            "in `later`, a value is not an integer in the range that can be used");
  EXPECT_THROW(decode<std::size_t>(-1), std::runtime_error);
  EXPECT_EQ(decode<std::uint64_t>(encode(UINT64_MAX)), UINT64_MAX);
  EXPECT_EQ(refusal_of("[]"), "a value is not a map");
}

}  // namespace
}  // namespace ikbench
