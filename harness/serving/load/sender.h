#pragma once

// One thread's share of a load.

#include <list>
#include <map>

#include "harness/serving/llm/reply.h"
#include "harness/serving/load/shared_load.h"

namespace ikbench::serving {

class Sender {
 public:
  Sender(SharedLoad& shared, const Script& script, std::size_t thread);
  Sender(const Sender&) = delete;
  Sender& operator=(const Sender&) = delete;

  /// Returns when its last conversation has ended.
  void run();

 private:
  struct Conversation;
  using Place = std::list<Conversation>::iterator;

  struct Flight final : Reply {
    Flight(Place its_place, Sender& its_sender);
    void finish(int status, const HttpEnd& end, Clock::time_point at) override;

    Place place;
    Sender& sender;
  };

  struct Conversation {
    /// The history so far. It is not kept for the last turn.
    Ask ask;
    /// The next request is written ahead of its time, so that a long prompt adds to no latency.
    std::string body;
    Exchange next;
    /// Absent for the first turn in a closed loop.
    std::optional<Seconds> due;
    Answer answer;
    std::optional<Flight> flight;

    bool is_last_turn() const { return next.turn + 1 == next.turns; }
  };

  /// Finds this thread's next conversation, if it has one, and writes its first request.
  void prepare_opening();
  void write_request(Conversation& conversation) const;

  /// These two send a request if one is due, or give up one that never will be. They give when to
  /// look again.
  Clock::time_point open_conversation();
  Clock::time_point continue_conversation();
  void send(Place place, Seconds allowed);
  void settle(Place place);
  void end(Place place);

  SharedLoad& shared_;
  const Load& load_;
  const Script& script_;
  std::size_t thread_;
  HttpClient& http_;
  std::vector<std::string> endpoints_;
  ReplyContext context_;
  Arrivals arrivals_;
  /// Every thread counts all the conversations and their requests.
  std::size_t counted_ = 0;
  std::size_t counted_requests_ = 0;

  std::list<Conversation> conversations_;
  std::optional<Place> opening_;
  /// By when to look at them.
  std::multimap<Seconds, Place> thinking_;
  std::vector<Place> landed_;
};

}  // namespace ikbench::serving
