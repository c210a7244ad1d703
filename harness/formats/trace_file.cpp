#include "harness/formats/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <stdexcept>

#include <map>
#include "harness/base/json.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"
#include "harness/formats/chat_turns.h"
#include "harness/formats/row.h"

namespace ikbench::formats {
namespace {

// Mooncake's names, then Azure's, BurstGPT's and others'.
const Names kTime{"timestamp", "arrived_at", "arrival_timestamp"};
const Names kInput{"input_length",  "ContextTokens",      "Request tokens", "input_tokens",
                   "prompt_tokens", "num_prefill_tokens", "prompt_size"};
const Names kOutput{"output_length",     "GeneratedTokens",   "Response tokens", "output_tokens",
                    "completion_tokens", "num_decode_tokens", "token_size"};
/// BurstGPT's times are in seconds, and a request that failed has no response.
const Names kBurstGptOutput{"Response tokens"};
const Names kSession{"session_id", "conversation_id", "chat_id"};
/// Bailian's rows each have a `chat_id` of their own, and name the turn before.
const Names kParent{"parent_chat_id"};

/// Whole seconds and their fraction apart, since a double cannot hold a date to the microsecond.
struct Moment {
  std::int64_t whole = 0;
  double rest = 0;
  /// A date such as 03/04/2024, which is not read, since its day and month cannot be told apart.
  std::string unread_day;
};

/// Gives what follows the date, or nullptr.
const char* read_day(const char* text, std::tm& fields, std::string& unread_day) {
  for (const char* format :
       {"%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"}) {
    const char* rest = ::strptime(text, format, &(fields = {}));
    if (rest != nullptr && fields.tm_year >= 0) return rest;
  }
  fields = {.tm_mday = 1, .tm_year = 70};
  unread_day.assign(text, std::strspn(text, "0123456789/-."));
  return unread_day.size() < std::size("1/1/24") - 1 ? nullptr : text + unread_day.size();
}

std::optional<Moment> parse_moment(const std::string& text) {
  std::tm fields{};
  Moment moment;
  const char* rest = read_day(text.c_str(), fields, moment.unread_day);
  if (rest == nullptr) return std::nullopt;
  if (*rest == 'T' || *rest == ',') ++rest;
  rest = ::strptime(rest, " %H:%M:%S", &fields);
  if (rest == nullptr) return std::nullopt;
  if (*rest == '.' || *rest == ',') {
    for (double place = 0.1; is_digit(*++rest); place /= 10) moment.rest += place * (*rest - '0');
  }
  const std::string end = to_lower(trim(rest));
  std::tm zone{};
  if (end == "am" || end == "pm") {
    fields.tm_hour = (fields.tm_hour % 12) + (end == "pm" ? 12 : 0);
  } else if (!end.empty() && end != "utc" && end != "gmt") {
    rest = ::strptime(rest, " %z", &zone);
    if (rest == nullptr || *rest != '\0') return std::nullopt;
  }
  moment.whole = ::timegm(&fields) - zone.tm_gmtoff;
  return moment;
}

class TraceReader {
 public:
  explicit TraceReader(const TraceOptions& options) : options_(options) {}

  bool add(const Row& row) {
    TraceRow request{.prompt_tokens = row.tokens(kInput, 0),
                     .output_tokens = row.tokens(kOutput, 0)};
    if (request.prompt_tokens == 0 || (request.output_tokens == 0 && row.has(kBurstGptOutput))) {
      ++failed_;
      return true;
    }
    request.output_tokens = std::max<std::int64_t>(request.output_tokens, 1);
    if (!options_.by_turns || row.has_filled(kTime)) request.time = time_of(row);
    request.blocks = blocks_of(row, request.prompt_tokens);
    if (row.value({"model"}).is_string()) request.model = trim(row.text({"model"}));
    if (row.number({"NumImages"}) > 0)
      throw std::runtime_error("this request has images, which a trace cannot replay");
    bytes_ += (request.blocks.size() * sizeof(std::uint64_t)) + request.model.size();
    if (bytes_ > kMostBytesOfRows)
      throw std::runtime_error("`hash_ids` are past the limit of 128 MiB; set `requests`");
    if (Session* session = options_.by_turns ? session_of(row) : nullptr; session == nullptr) {
      begin(std::move(request));
    } else {
      const std::int64_t before =
          std::exchange(session->tokens, request.prompt_tokens + request.output_tokens);
      if (before == 0) {
        begin(std::move(request));
      } else {
        rows_[session->place].later.push_back(as_later_turn(row, std::move(request), before));
      }
    }
    return ++requests_ < options_.most_rows;
  }

  Trace finish() && {
    Trace trace{.rows = std::move(rows_), .requests = requests_};
    if (failed_ > 0) {
      trace.notes.push_back(fmt::format("the replay leaves out {} with no tokens, as of a failure",
                                        count_of(failed_, "row")));
    }
    return trace;
  }

 private:
  struct Session {
    std::size_t place = 0;
    /// Its last row's, of prompt and reply.
    std::int64_t tokens = 0;
  };

  /// Null if the row belongs to none.
  Session* session_of(const Row& row) {
    if (!row.has_filled(kSession)) return nullptr;
    const auto parent = sessions_.find(compact_json(row.value(kParent)));
    const Session start = parent == sessions_.end() ? Session{rows_.size()} : parent->second;
    return &sessions_.try_emplace(compact_json(row.value(kSession)), start).first->second;
  }

  void begin(TraceRow request) {
    if (!rows_.empty() && request.time.has_value() != rows_.back().time.has_value())
      throw std::runtime_error("some sessions begin with a `timestamp` and some without");
    if (!rows_.empty() && request.time < rows_.back().time)
      throw std::runtime_error("`timestamp` is earlier than the one before; sort the trace");
    rows_.push_back(std::move(request));
  }

  static TraceRow as_later_turn(const Row& row, TraceRow request, std::int64_t tokens_before) {
    request.delay = delay_in(row);
    // Bailian's and BurstGPT's rows count the history too. AIPerf's count only what is new.
    if (row.has(kParent) || row.has(kBurstGptOutput)) {
      request.prompt_tokens = std::max<std::int64_t>(request.prompt_tokens - tokens_before, 1);
      request.blocks = {};
    }
    return request;
  }

  Seconds time_of(const Row& row) {
    const std::optional<double> number = row.number(kTime);
    const std::optional<Moment> moment =
        number ? Moment{.rest = *number} : parse_moment(row.text(kTime));
    if (!moment) {
      throw std::runtime_error(
          "`timestamp` must be a number, or a date and a time with seconds, as in "
          "2024-05-10 09:30:00.25");
    }
    if (!first_) {
      first_ = moment;
      has_numbers_ = number.has_value();
    }
    if (has_numbers_ != number.has_value())
      throw std::runtime_error("`timestamp` is a date in one row and a number in another");
    if (moment->unread_day != first_->unread_day) {
      throw std::runtime_error(
          "the trace goes on to another day, and its dates could start with the day or the month; "
          "write them as in 2024-05-10");
    }
    const double later =
        static_cast<double>(moment->whole - first_->whole) + (moment->rest - first_->rest);
    if (!number || (!options_.unit && row.has(kBurstGptOutput))) return Seconds(later);
    if (!options_.unit)
      throw std::runtime_error("`timestamp` is a plain number, so give `trace_unit`: ms or s");
    return later * *options_.unit;
  }

  std::vector<std::uint64_t> blocks_of(const Row& row, std::int64_t prompt_tokens) const {
    const Json ids = row.structure({"hash_ids"});
    if (ids.is_object()) throw std::runtime_error("`hash_ids` must be a list");
    std::vector<std::uint64_t> blocks;
    // By their digits, since an id may need all of 64 bits.
    for (const Json& id : items_of(ids))
      blocks.push_back(std::hash<std::string>()(canonical_json(id)));
    if (blocks.empty()) return blocks;
    if (!options_.block_tokens)
      throw std::runtime_error("this has `hash_ids`, so give `trace_block`; Mooncake's is 512");
    const std::int64_t block = *options_.block_tokens;
    const std::int64_t needed = (prompt_tokens + block - 1) / block;
    if (std::ssize(blocks) > needed || std::ssize(blocks) < needed - 1) {
      throw std::runtime_error(
          fmt::format("{} tokens in blocks of {} need {} `hash_ids`, not {}; check `trace_block`",
                      prompt_tokens, block, needed, blocks.size()));
    }
    return blocks;
  }

  const TraceOptions& options_;
  std::vector<TraceRow> rows_;
  std::map<std::string, Session> sessions_;
  std::size_t requests_ = 0;
  std::optional<Moment> first_;
  bool has_numbers_ = false;
  std::size_t failed_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace

Trace read_trace(const std::string& path, const TraceOptions& options) {
  TraceReader reader(options);
  read_rows(path, kInput, [&](const Row& row) { return reader.add(row); });
  Trace trace = std::move(reader).finish();
  if (trace.rows.empty()) throw std::runtime_error(path + " holds no request");
  return trace;
}

}  // namespace ikbench::formats
