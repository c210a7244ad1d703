#include "harness/serving/llm/reply.h"

#include <gmock/gmock.h>

namespace ikbench::serving {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

/// Bytes, and the millisecond at which they are read.
using Reads = std::vector<std::pair<int, std::string>>;

std::string token(const std::string& delta = R"("content":"a")", const std::string& more = "") {
  return R"(data: {"choices":[{"delta":{)" + delta + "}}]" + more + "}\n\n";
}

std::string usage(int tokens) {
  return R"(,"usage":{"prompt_tokens":7,"completion_tokens":)" + std::to_string(tokens) + "}";
}

const std::string kDone = "data: [DONE]\n\n";

struct Heard {
  Exchange exchange;
  Distribution gaps;
};

Heard hear(const Reads& reads) {
  ReplyContext context{.timeout = 10s, .api_key = "k3y"};
  Reply reply({.asked_output_tokens = 60}, context);
  Clock::time_point at;
  for (const auto& [time, bytes] : reads) {
    at = Clock::time_point(time * 1ms);
    if (!reply.receive(200, bytes, at)) break;
  }
  reply.finish(200, {}, at);
  EXPECT_EQ(context.held, 0);
  return {reply.exchange(), reply.gaps()};
}

/// Three events of an answer, 20 ms apart, and then `counts` as the usage.
Exchange hear_answer_with(const std::string& counts, Reads before = {}) {
  before.insert(before.end(), {{100, token()},
                               {120, token()},
                               {140, token()},
                               {141, R"(data: {"choices":[],"usage":{"prompt_tokens":7,)" + counts +
                                         "}}\n\n" + kDone}});
  return hear(before).exchange;
}

TEST(Reasoning, ThatIsCountedAndNotStreamedIsNoPartOfTpot) {
  const Exchange hidden = hear_answer_with(
      R"("completion_tokens":43,"completion_tokens_details":{"reasoning_tokens":40})");
  EXPECT_EQ(hidden.output_tokens, 43);
  EXPECT_NEAR(hidden.tpot()->count(), 0.020, 1e-9);
}

TEST(Reasoning, IsNotTakenOffACountThatLeavesItOut) {
  const Exchange apart = hear_answer_with(
      R"("completion_tokens":6,"total_tokens":15,"completion_tokens_details":{"reasoning_tokens":2})");
  EXPECT_EQ(apart.hidden_tokens, 0);
  EXPECT_EQ(apart.further_tokens, 2);
}

TEST(Reasoning, CountsFromItsFirstEventInEveryForm) {
  for (const char* delta :
       {R"("content":[{"type":"reasoning","summary":[{"text":"hm"}]}])",
        R"("reasoning_details":[{"type":"reasoning.summary","summary":"hm"}])"}) {
    const Exchange heard = hear_answer_with(
        R"("completion_tokens":4,"completion_tokens_details":{"reasoning_tokens":1})",
        {{30, token(R"("reasoning_details":[{"type":"reasoning.encrypted","data":"x"}])")},
         {80, token(delta)}});
    EXPECT_NEAR(heard.ttft().count(), 0.080, 1e-9) << delta;
    EXPECT_NEAR(heard.first_answer->count(), 0.100, 1e-9) << delta;
    EXPECT_NEAR(heard.tpot()->count(), 0.020, 1e-9) << delta;
  }
}

TEST(Usage, MayComeInsideTheChoice) {
  const Exchange heard =
      hear({{10, token(R"("content":[{"type":"text","text":"a"}])")},
            {20, R"(data: {"choices":[{"delta":{})" + usage(9) + "}]}\n\n" + kDone}})
          .exchange;
  EXPECT_EQ(heard.output_tokens, 9);
  EXPECT_EQ(heard.prompt_tokens, 7);
  EXPECT_TRUE(heard.first_answer.has_value());
}

TEST(Reply, ARoleIsNoTokenButReasoningIs) {
  const auto [exchange, gaps] = hear({{5, token(R"("role":"assistant","content":"")")},
                                      {300, token(R"("content":null,"reasoning_content":"h")")},
                                      {310, token(R"("reasoning":"m")")},
                                      {340, token()},
                                      {350, token("", usage(3)) + kDone}});
  ASSERT_TRUE(exchange.ok()) << exchange.cause;
  EXPECT_EQ(exchange.ttft(), 300ms);
  EXPECT_EQ(exchange.first_answer, 340ms);
  EXPECT_NEAR(exchange.tpot()->count(), 0.02, 1e-12);
  EXPECT_EQ(exchange.e2e(), 350ms);
  EXPECT_EQ(gaps.count(), 2);
  EXPECT_NEAR(gaps.min(), 0.01, 1e-8);
  EXPECT_NEAR(gaps.max(), 0.03, 1e-8);
}

TEST(Reply, BundledTokensGiveTheRightTpot) {
  const std::string text = R"("content":"a")";
  const Exchange even =
      hear({{0, token()}, {200, token()}, {400, token(text, usage(60)) + kDone}}).exchange;
  EXPECT_DOUBLE_EQ(even.tpot()->count(), 0.01);
  EXPECT_TRUE(even.first_tokens_guessed);
  const Exchange told =
      hear({{0, token(text, usage(1))}, {200, token(text, usage(21)) + kDone}}).exchange;
  EXPECT_DOUBLE_EQ(told.tpot()->count(), 0.01);
  EXPECT_FALSE(told.first_tokens_guessed);
  EXPECT_EQ(hear({{9, token(text, usage(60)) + kDone}}).exchange.tpot(), std::nullopt);
}

TEST(Reply, TokensWithNoTextStillTakeTheirTime) {
  const std::string blank = token(R"("content":"")");
  const std::string end = "data: {\"choices\":[]" + usage(4) + "}\n\n" + kDone;
  const Exchange exchange =
      hear({{0, token()}, {10, token()}, {20, blank}, {30, blank}, {90, end}}).exchange;
  EXPECT_NEAR(exchange.tpot()->count(), 0.01, 1e-12);
}

TEST(Reply, IdsComeBeforeUsageAndZeroedUsageIsNone) {
  const std::string ids = "data: {\"choices\":[{\"text\":\"a\",\"token_ids\":[1,2]}]}\n\n";
  EXPECT_EQ(hear({{1, ids + ids + token("", usage(9)) + kDone}}).exchange.output_tokens, 4);
  EXPECT_EQ(
      hear({{1, token(R"("content":"a")", usage(0)) + token() + kDone}}).exchange.output_tokens, 2);
}

const std::string kAwkward =
    "\uFEFFdata:{\"choices\":[{\"delta\":{\"content\":\"\u2028é\"}}],\"usage\":null,\"error\":null}"
    "\r\n\r\n"
    ": ping\n\n"
    "event: message\rdata: {\"choices\":\rdata: [{\"text\":\"🙂\",\"finish_reason\":\"\"}]}\r\r"
    "data: {\"choices\":[],\"usage\":{\"completion_tokens\":2,\"prompt_tokens\":7}}\n\n" +
    kDone;

TEST(Reply, AReadMayEndAtAnyByte) {
  for (std::size_t first = 0; first <= kAwkward.size(); ++first) {
    for (const std::size_t second : {0U, 1U, 2U, 40U}) {
      const std::string rest = kAwkward.substr(first);
      const Exchange exchange = hear({{1, kAwkward.substr(0, first)},
                                      {1, rest.substr(0, second)},
                                      {1, rest.substr(std::min(second, rest.size()))}})
                                    .exchange;
      ASSERT_TRUE(exchange.ok()) << first << exchange.cause;
      ASSERT_EQ(exchange.events, 2) << first;
      ASSERT_EQ(exchange.prompt_tokens, 7) << first;
    }
  }
}

TEST(Reply, AStreamCutAnywhereFails) {
  for (std::size_t size = 0; size < kAwkward.size(); ++size)
    ASSERT_FALSE(hear({{1, kAwkward.substr(0, size)}}).exchange.ok()) << size;
}

TEST(Reply, EachEnginesErrorIsQuotedWithoutTheKey) {
  for (const std::string error :
       {R"(data: {"error":{"message":"bad k3y"}})", R"(data: {"error":"bad k3y"})",
        R"(error: {"code":400,"message":"bad k3y"})", "event: error\ndata: bad k3y",
        R"(data: {"object":"error","message":"bad k3y"})"}) {
    EXPECT_EQ(hear({{1, token() + error + "\n\n" + kDone}}).exchange.cause,
              "the server sent an error: bad [redacted]");
  }
}

TEST(Reply, AnEndlessEventIsCutOff) {
  EXPECT_THAT(hear(Reads(20, {1, std::string(1 << 20, 'x')})).exchange.cause, HasSubstr("16 MiB"));
}

}  // namespace
}  // namespace ikbench::serving
