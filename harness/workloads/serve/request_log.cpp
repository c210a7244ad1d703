#include "harness/workloads/serve/request_log.h"

#include <fmt/format.h>

#include <algorithm>
#include <system_error>

#include "harness/base/text.h"
#include "harness/os/long_file.h"

namespace ikbench::serve {
namespace {

constexpr std::size_t kMostWaiting = 32768;
/// Writing more at once would hold up the reading of tokens.
constexpr std::size_t kBytesAtOnce = 64 << 10;

std::string cell_of(std::optional<Seconds> time) {
  return time ? fmt::format("{:.6f}", time->count()) : "";
}

std::string cell_of(std::optional<std::int64_t> count) {
  return count ? std::to_string(*count) : "";
}

/// A spreadsheet would take some first characters for a formula's.
std::string cell_of(std::string text) {
  if (text.empty()) return text;
  std::ranges::replace(text, '"', '\'');
  return fmt::format("\"{}{}\"", text.find_first_of("=+-@") == 0 ? "'" : "", printable(text));
}

}  // namespace

RequestLog::RequestLog(std::string scratch_folder)
    : folder_(std::move(scratch_folder)),
      text_(
          "scheduled,sent,first_token,first_answer,last_token,end,prompt_tokens,cached_tokens,"
          "output_tokens,events,good,error,conversation,turn,server,model\n") {}

void RequestLog::add(const serving::Exchange& each, bool is_good) {
  const auto token = [&](std::optional<Seconds> time) {
    return each.is_whole ? "" : cell_of(time);
  };
  waiting_.emplace(
      each.sent,
      fmt::format("{},{},{},{},{},{},{},{},{},{},{:d},{},{},{},{},{}\n", cell_of(each.scheduled),
                  cell_of(each.sent), token(each.first_token), token(each.first_answer),
                  token(each.last_token), cell_of(each.end), cell_of(each.prompt_tokens),
                  cell_of(each.cached_tokens), each.output_tokens, each.events, is_good,
                  cell_of(each.cause), each.conversation + 1, each.turn + 1, each.server + 1,
                  cell_of(each.model)));
  if (waiting_.size() <= kMostWaiting) return;
  write_earliest();
  if (text_.size() >= kBytesAtOnce) spill();
}

void RequestLog::write_earliest() {
  text_ += waiting_.extract(waiting_.begin()).mapped();
}

void RequestLog::spill() {
  try {
    if (failure_.empty() && !file_) file_ = make_scratch_file(folder_);
    if (file_) write_all(::fileno(file_.get()), text_, "the disk");
  } catch (const std::system_error& error) {
    failure_ = error.code().message();
    file_.reset();
  }
  text_.clear();
}

void RequestLog::hand_over(Result& result) {
  while (!waiting_.empty()) write_earliest();
  if (file_) spill();
  if (failure_.empty()) {
    result.artifacts.push_back({"requests.csv", std::move(text_), "timings", std::move(file_)});
  } else {
    result.limitations.push_back("requests.csv could not be written: " + failure_);
  }
}

}  // namespace ikbench::serve
