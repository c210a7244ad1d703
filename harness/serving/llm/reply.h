#pragma once

#include <ikbench/distribution.h>

#include <cstddef>
#include <vector>

#include "harness/serving/http/client.h"
#include "harness/serving/http/event_stream.h"
#include "harness/serving/llm/answer.h"
#include "harness/serving/llm/chunk.h"
#include "harness/serving/llm/exchange.h"

namespace ikbench::serving {

inline constexpr const char* kNoToken = "the stream held no token";

/// What the replies of one load share.
struct ReplyContext {
  Clock::time_point origin;
  Seconds timeout{0};
  /// A server may quote it, and it must go no further.
  std::string api_key;
  /// The bytes of unfinished events, in all streams together.
  std::size_t held = 0;
};

/// Follows one response. It keeps only the times and the counts, unless it is given an Answer.
class Reply : public Receiver {
 public:
  /// `exchange` has what was asked, and when. `answer`, if given, must outlive this.
  Reply(Exchange exchange, ReplyContext& context, Answer* answer = nullptr);

  bool receive(int status, std::string_view bytes, Clock::time_point at) override;
  void finish(int status, const HttpEnd& end, Clock::time_point at) override;

  const Exchange& exchange() const { return exchange_; }
  /// The seconds between one event with tokens and the next, all in the window of the first.
  /// Complete once it has finished.
  const Distribution& gaps() const { return gaps_; }

 private:
  void take_events(std::string_view bytes, Clock::time_point at);
  void take_whole(Seconds at);
  void take_json(std::string_view json, Seconds at);
  void take(const Chunk& chunk, Seconds at);
  std::size_t held() const { return stream_.held() + body_.size(); }
  void judge(int status, const HttpEnd& end);
  void file_gaps();
  void count_tokens();
  void fail(Exchange::Fault fault, std::string cause);

  Exchange exchange_;
  ReplyContext& context_;
  Answer* answer_;
  EventStream stream_;
  /// Of a whole reply.
  std::string body_;
  Distribution gaps_;
  /// Filing them in batches keeps a histogram for each stream out of the CPU's cache.
  std::vector<float> new_gaps_;
  /// The start of a body that is no stream.
  std::string head_;
  std::int64_t ids_ = 0;
  std::optional<std::int64_t> usage_;
  std::optional<std::int64_t> first_tokens_;
  /// Events after the first token that had a choice but no text, and when the last choice came.
  std::int64_t blanks_ = 0;
  Seconds last_choice_{0};
  std::int64_t reasoning_within_ = 0;
  bool streamed_reasoning_ = false;
  bool any_event_ = false;
  bool finished_ = false;
  bool done_ = false;
};

/// A server's words, made fit for a message: short, valid and without `api_key`.
std::string quote_server(std::string text, const std::string& api_key);

/// "HTTP 429: too many requests".
std::string describe_status(int status, std::string_view body);

}  // namespace ikbench::serving
