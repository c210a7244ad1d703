#include "harness/serving/load/sender.h"

#include <algorithm>

#include "harness/base/lists.h"
#include "harness/base/quantity.h"

namespace ikbench::serving {
namespace {

/// Starting more between two polls would delay the reading of tokens, and so their times.
constexpr int kMostStartsAtOnce = 2;
constexpr Clock::time_point kAtOnce;
constexpr auto kNever = Clock::time_point::max();

}  // namespace

Sender::Flight::Flight(Place its_place, Sender& its_sender)
    : Reply(its_place->next, its_sender.context_,
            its_place->is_last_turn() ? nullptr : &its_place->answer),
      place(its_place),
      sender(its_sender) {}

void Sender::Flight::finish(int status, const HttpEnd& end, Clock::time_point at) {
  Reply::finish(status, end, at);
  sender.landed_.push_back(place);
}

Sender::Sender(SharedLoad& shared, const Script& script, std::size_t thread)
    : shared_(shared),
      load_(shared.load),
      script_(script),
      thread_(thread),
      http_(*shared.connections.clients[thread]),
      endpoints_(list_of(shared.connections.servers, &Server::endpoint)),
      context_{.timeout = shared.connections.servers.front()->options().timeout,
               .api_key = shared.connections.servers.front()->options().http.api_key},
      arrivals_(load_.rates, load_.shape, load_.seed) {
  prepare_opening();
}

void Sender::run() {
  context_.origin = shared_.origin();
  while (!shared_.is_aborted()) {
    Clock::time_point until = kAtOnce;
    for (int round = 0; round < kMostStartsAtOnce && until == kAtOnce; ++round) {
      until = continue_conversation();
      if (until != kAtOnce) until = std::min(until, open_conversation());
    }
    if (conversations_.empty()) return;
    http_.poll(until);
    for (const Place place : landed_) settle(place);
    landed_.clear();
  }
}

void Sender::prepare_opening() {
  opening_.reset();
  while (counted_requests_ < load_.requests) {
    const std::size_t index = counted_++;
    const std::optional<Seconds> due =
        index < load_.times.size() ? load_.times[index] : arrivals_.next();
    if (load_.is_open() && !due) return;
    const std::size_t turns = std::min(script_.turns(index), load_.requests - counted_requests_);
    counted_requests_ += turns;
    if (index % shared_.connections.clients.size() != thread_) continue;
    opening_ = conversations_.emplace(conversations_.end());
    Conversation& conversation = **opening_;
    conversation.ask = script_.open(index);
    conversation.next = {
        .conversation = index, .server = index % endpoints_.size(), .turns = turns};
    conversation.due = due;
    return write_request(conversation);
  }
}

void Sender::write_request(Conversation& conversation) const {
  const Ask& ask = conversation.ask;
  Exchange& next = conversation.next;
  const Server& server = *shared_.connections.servers[next.server];
  next.asked_output_tokens = ask.output_tokens;
  next.asked_prompt_tokens = ask.prompt_tokens;
  next.least_prompt_tokens = ask.least_prompt_tokens;
  next.most_cached_tokens = ask.most_cached_tokens;
  next.seen_tokens = ask.seen_tokens;
  next.model = ask.model;
  next.is_whole = !server.options().stream;
  conversation.body = server.body_for(ask);
  if (conversation.is_last_turn()) conversation.ask = {};
}

Clock::time_point Sender::open_conversation() {
  if (!opening_) return kNever;
  const Place place = *opening_;
  const std::size_t index = place->next.conversation;
  const Seconds now = shared_.now();
  // The arrivals of a rate were made to fit its duration.
  if (!shared_.may_send(place->due.value_or(now), !load_.rates.empty())) {
    conversations_.erase(place);
    opening_.reset();
    return kNever;
  }
  if (place->due > now) return after(context_.origin, *place->due);
  if (const auto later = shared_.wait_for_place(index)) return *later;
  send(place, shared_.begin_conversation(index));
  prepare_opening();
  return kAtOnce;
}

Clock::time_point Sender::continue_conversation() {
  if (thinking_.empty()) return kNever;
  const Seconds now = shared_.now();
  const auto [look, place] = *thinking_.begin();
  if (look > now && shared_.may_send(now, true)) return after(context_.origin, look);
  thinking_.erase(thinking_.begin());
  if (!shared_.may_send(*place->due, false)) {
    end(place);
  } else if (place->due > now) {
    thinking_.emplace(*place->due, place);
  } else if (shared_.shed_conversation()) {
    conversations_.erase(place);
  } else {
    send(place, Seconds(0));
  }
  return kAtOnce;
}

void Sender::send(Place place, Seconds allowed) {
  Exchange& next = place->next;
  next.sent = shared_.now();
  next.scheduled = place->due.value_or(next.sent);
  next.client_lag = next.sent - std::clamp(allowed, next.scheduled, next.sent);
  shared_.begin_request();
  http_.start(endpoints_[next.server], std::move(place->body), place->flight.emplace(place, *this));
}

void Sender::settle(Place place) {
  const Exchange& exchange = place->flight->exchange();
  shared_.end_request(exchange, place->flight->gaps());
  if (!exchange.ok() || place->is_last_turn()) return end(place);
  const Seconds due = script_.follow(place->ask, exchange, std::exchange(place->answer, {}));
  place->flight.reset();
  ++place->next.turn;
  write_request(*place);
  place->due = std::max(due, shared_.now());
  // One that will be due too late keeps its place to the end, or new ones would crowd in.
  thinking_.emplace(std::min(*place->due, load_.duration.value_or(*place->due)), place);
}

void Sender::end(Place place) {
  conversations_.erase(place);
  shared_.end_conversation(thread_);
}

}  // namespace ikbench::serving
