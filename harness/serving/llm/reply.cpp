#include "harness/serving/llm/reply.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "harness/base/quantity.h"
#include "harness/base/text.h"

namespace ikbench::serving {
namespace {

using Fault = Exchange::Fault;

constexpr std::size_t kLongestHead = 8192;
constexpr std::size_t kLongestQuote = 300;
constexpr std::size_t kGapsInABatch = 2048;
constexpr std::size_t kMostHeld = 64 << 20;
/// With room for the JSON around a piece of a tool call.
constexpr std::int64_t kMostBytesInAToken = 2048;
/// After [DONE] we wait this long for the response to end, so that its connection can be kept.
constexpr Seconds kLongestFarewell{1};
/// Fewer tokens an event come from characters that span tokens, and are not bundles.
constexpr double kLeastBundle = 1.5;

}  // namespace

std::string quote_server(std::string text, const std::string& api_key) {
  text.resize(std::min(text.size(), kLongestHead));
  if (!api_key.empty()) text = replace_all(std::move(text), api_key, "[redacted]");
  return shorten(printable(repair_utf8(text)), kLongestQuote);
}

std::string describe_status(int status, std::string_view body) {
  if (status / 100 == 3)
    return fmt::format("HTTP {}, a redirect, which is never followed; give the final URL", status);
  const std::string message = message_in(body);
  return fmt::format("HTTP {}{}{}{}", status,
                     status == 401 || status == 403 ? " (see `api_key_env`)" : "",
                     message.empty() ? "" : ": ", message);
}

Reply::Reply(Exchange exchange, ReplyContext& context, Answer* answer)
    : exchange_(std::move(exchange)), context_(context), answer_(answer) {
  deadline = after(context.origin, exchange_.sent + context.timeout);
}

bool Reply::receive(int status, std::string_view bytes, Clock::time_point at) {
  if (!any_event_) head_.append(bytes.substr(0, kLongestHead - head_.size()));
  if (status != 200) return head_.size() < kLongestHead;
  context_.held -= held();
  try {
    if (!exchange_.is_whole) {
      take_events(bytes, at);
    } else if (body_.append(bytes).size() > EventStream::kLargestEvent) {
      fail(Fault::BadStream, "the reply is past the limit of 16 MiB");
    }
  } catch (const std::runtime_error& error) {
    fail(Fault::BadStream, error.what());
  }
  context_.held += held();
  if (context_.held > kMostHeld && held() > kLongestHead)
    fail(Fault::BadStream, "unfinished events are past the limit of 64 MiB for all streams");
  return exchange_.ok();
}

void Reply::take_events(std::string_view bytes, Clock::time_point at) {
  while (!done_ && exchange_.ok()) {
    const std::optional<EventStream::Event> event = stream_.next(bytes);
    if (!event) return;
    any_event_ = true;
    if (event->is_error) {
      fail(Fault::BadStream, "the server sent an error: " + message_in(event->data));
    } else if (event->data == "[DONE]") {
      done_ = true;
      exchange_.end = at - context_.origin;
      deadline = after(at, kLongestFarewell);
    } else {
      take_json(event->data, at - context_.origin);
    }
  }
}

void Reply::take_whole(Seconds at) {
  any_event_ = finished_ = true;
  try {
    if (trim(body_).starts_with('{')) return take_json(body_, at);
    fail(Fault::BadStream, "the response is no JSON object: " + message_in(head_));
  } catch (const std::runtime_error& error) {
    fail(Fault::BadStream, error.what());
  }
}

void Reply::take_json(std::string_view json, Seconds at) {
  const Chunk chunk = read_chunk(json);
  take(chunk, at);
  if (answer_ == nullptr || !exchange_.ok()) return;
  answer_->take(chunk, json);
  if (std::cmp_greater(answer_->bytes(), kMostBytesInAToken * (exchange_.asked_output_tokens + 64)))
    fail(Fault::BadStream, "the server sent far more text than was asked for");
}

void Reply::take(const Chunk& chunk, Seconds at) {
  if (chunk.error) return fail(Fault::BadStream, *chunk.error);
  finished_ = finished_ || chunk.finished;
  ids_ += chunk.ids;
  exchange_.answer_bytes += std::ssize(chunk.text);
  exchange_.hit_limit = exchange_.hit_limit || chunk.hit_limit;
  streamed_reasoning_ = streamed_reasoning_ || chunk.has_reasoning;
  if (chunk.output_tokens) {
    usage_ = chunk.output_tokens;
    reasoning_within_ = chunk.reasoning_within;
    exchange_.further_tokens = chunk.reasoning_beside;
  }
  if (chunk.prompt_tokens) exchange_.prompt_tokens = chunk.prompt_tokens;
  if (chunk.cached_tokens) exchange_.cached_tokens = chunk.cached_tokens;
  if (chunk.has_choice) last_choice_ = at;
  if (!chunk.has_answer && !chunk.has_reasoning) {
    if (chunk.has_choice && !chunk.finished && exchange_.first_token) ++blanks_;
    return;
  }

  if (exchange_.last_token) {
    new_gaps_.push_back(static_cast<float>((at - *exchange_.last_token).count()));
    if (new_gaps_.size() == kGapsInABatch) file_gaps();
  } else {
    exchange_.first_token = at;
    first_tokens_ = ids_ > 0 ? ids_ : chunk.output_tokens;
  }
  if (chunk.has_answer && !exchange_.first_answer) exchange_.first_answer = at;
  exchange_.last_token = at;
  if (++exchange_.events > 4 * exchange_.asked_output_tokens + 256) {
    fail(Fault::BadStream,
         fmt::format("the server kept sending, far past the {} asked for",
                     count_of(static_cast<std::size_t>(exchange_.asked_output_tokens), "token")));
  }
}

void Reply::finish(int status, const HttpEnd& end, Clock::time_point at) {
  context_.held -= held();
  if (!done_) exchange_.end = at - context_.origin;
  if (exchange_.is_whole && exchange_.ok() && status == 200 && end.kind == HttpEnd::Kind::Complete)
    take_whole(exchange_.end);
  exchange_.resent = end.resent;
  if (exchange_.ok()) judge(status, end);
  file_gaps();
  count_tokens();
}

void Reply::file_gaps() {
  for (const float gap : new_gaps_) gaps_.add(*exchange_.first_token, gap);
  new_gaps_.clear();
}

void Reply::judge(int status, const HttpEnd& end) {
  if (status != 0 && status != 200) return fail(Fault::Rejected, describe_status(status, head_));
  if (!done_ && end.kind == HttpEnd::Kind::TimedOut) {
    return fail(Fault::TimedOut,
                fmt::format("timed out {}, at `request_timeout: {}`",
                            exchange_.events == 0 ? "before any token" : "in mid-stream",
                            spell_quantity(context_.timeout.count(), kTime)));
  }
  if (!done_ && end.kind == HttpEnd::Kind::Unreachable)
    return fail(Fault::Unreachable, "cannot reach the server: " + end.cause);
  if (!done_ && end.kind == HttpEnd::Kind::Broken)
    return fail(Fault::BadStream, "the connection was cut: " + end.cause);
  if (!any_event_)
    return fail(Fault::BadStream, "the response is no stream of events: " + message_in(head_));
  if (!done_ && !finished_)
    return fail(Fault::BadStream, "the stream was cut: it has neither a finish reason nor [DONE]");
  if (exchange_.events == 0)
    fail(Fault::BadStream, exchange_.is_whole ? "the reply held no token" : kNoToken);
}

void Reply::count_tokens() {
  exchange_.counted = ids_ > 0 ? Exchange::Counted::Ids
                      : usage_ ? Exchange::Counted::Usage
                               : Exchange::Counted::Events;
  exchange_.output_tokens = ids_ > 0 ? ids_ : usage_.value_or(exchange_.events);
  // Reasoning that came as `<think>` in the content has events, which leaves it no room to hide in.
  if (ids_ == 0 && !streamed_reasoning_ && !exchange_.is_whole) {
    exchange_.hidden_tokens =
        std::clamp<std::int64_t>(exchange_.output_tokens - exchange_.events, 0, reasoning_within_);
  }
  const std::int64_t visible = exchange_.output_tokens - exchange_.hidden_tokens;
  if (first_tokens_ > exchange_.hidden_tokens) *first_tokens_ -= exchange_.hidden_tokens;
  // A special token has no text, so a stream can go on making tokens after its last visible one.
  if (exchange_.last_token && visible > exchange_.events) exchange_.last_token = last_choice_;
  const double each = static_cast<double>(visible) /
                      static_cast<double>(std::max<std::int64_t>(exchange_.events + blanks_, 1));
  exchange_.first_tokens_guessed = !first_tokens_ && each >= kLeastBundle;
  exchange_.first_tokens =
      exchange_.first_tokens_guessed ? each : static_cast<double>(first_tokens_.value_or(1));
}

void Reply::fail(Fault fault, std::string cause) {
  if (!exchange_.ok()) return;
  exchange_.fault = fault;
  exchange_.cause = quote_server(std::move(cause), context_.api_key);
}

}  // namespace ikbench::serving
