#include "harness/workloads/command/output_json.h"

#include <gtest/gtest.h>

#include <string>

namespace ikbench::command {
namespace {

TEST(OutputJson, IsFoundAmongOtherLines) {
  for (const std::string json : {R"({"a": 1})", "{\n  \"a\": {\n    \"b\": [1]\n  }\n}",
                                 "[\n{\"a\": 1},\n{\"a\": 2}\n]", R"({"}": "\"{", "\\": "\\"})"}) {
    for (const std::string before : {"", "  ", "say \"hello {\n", "{\"a\": 0}\n", "10%\r"}) {
      for (const std::string after : {"", "\r\n", "\n\n[info] done\nbye\n"}) {
        const std::string output = before + json + after;
        EXPECT_EQ(find_json(output), json) << output;
      }
    }
  }
}

TEST(OutputJson, IsNotFoundInPlainText) {
  for (const char* output : {"", "\n", "42", "done\n", "}", "result: {\"a\": 1}"}) {
    EXPECT_EQ(find_json(output), std::nullopt) << output;
  }
}

TEST(OutputJson, NeverTakesAnEarlierOrInnerValueForOneCutShort) {
  const std::string json = "{\n  \"a\": [\n    {\"b\": 1},\n    [2]\n  ],\n  \"c\": {\"d\": 3}\n}";
  for (std::size_t length = 1; length < json.size(); ++length) {
    const std::string output = "{\"a\": 0}\n" + json.substr(0, length);
    EXPECT_EQ(find_json(output), std::nullopt) << output;
  }
}

}  // namespace
}  // namespace ikbench::command
