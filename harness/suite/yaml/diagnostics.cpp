#include "harness/suite/yaml/diagnostics.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "harness/base/text.h"

namespace ikbench::suite {
namespace {

constexpr std::size_t kMostDiagnostics = 50;
/// With repeats, as when each benchmark meets the same mistake in `defaults`.
constexpr std::size_t kMostErrors = 1000;

}  // namespace

SuiteMistake::SuiteMistake(Location location, const std::string& message, std::string fix)
    : Mistake(message, std::move(fix)), location_(std::move(location)) {}

SuiteMistake::SuiteMistake(const Node& node, const std::string& message, std::string fix,
                           std::string_view focus)
    : Mistake(message, std::move(fix)), location_(node.location), used_at_(node.used_at) {
  if (focus.empty() || !location_.source) return;
  const std::string_view written =
      location_.source->text().substr(location_.offset, location_.length);
  for (std::size_t at = written.find(focus); at != std::string_view::npos;
       at = written.find(focus, at + 1)) {
    const std::size_t end = at + focus.size();
    if (at > 0 && is_word_char(focus.front()) && is_word_char(written[at - 1])) continue;
    if (end < written.size() && is_word_char(focus.back()) && is_word_char(written[end])) continue;
    location_.offset += at;
    location_.length = focus.size();
    return;
  }
}

Diagnostic SuiteMistake::diagnostic() const {
  Diagnostic diagnostic{.position = location_.position(), .message = what(), .fix = fix()};
  if (const SourcePtr& source = location_.source) {
    const std::string_view line = source->line_at(location_.offset);
    const std::size_t start = location_.offset - source->line_start(location_.offset);
    diagnostic.line_text = line;
    diagnostic.width =
        count_characters(line.substr(std::min(start, line.size()), location_.length));
  }
  if (used_at_.source) diagnostic.note = "this value is used at " + spell(used_at_.position());
  return diagnostic;
}

void Diagnostics::error(const SuiteMistake& mistake) {
  ++errors_;
  const bool fresh = is_new(mistake);
  overflowed_ = errors_ > kMostErrors || (fresh && diagnostics_.size() == kMostDiagnostics);
  if (overflowed_) throw EnoughMistakes();
  if (fresh) diagnostics_.push_back(mistake.diagnostic());
}

bool Diagnostics::has_room_for_warnings() const {
  return diagnostics_.size() < kMostDiagnostics / 2;  // Leaves room for errors.
}

void Diagnostics::warn(const SuiteMistake& mistake) {
  if (has_room_for_warnings() && is_new(mistake))
    diagnostics_.emplace_back(mistake.diagnostic()).is_error = false;
}

bool Diagnostics::is_new(const SuiteMistake& mistake) {
  return seen_.insert(spell(mistake.position()) + mistake.what()).second;
}

std::vector<Diagnostic> Diagnostics::diagnostics() const {
  std::map<std::string, std::size_t> file_order;
  for (const Diagnostic& each : diagnostics_)
    file_order.emplace(each.position.file, file_order.size());
  std::vector<Diagnostic> sorted = diagnostics_;
  std::ranges::stable_sort(sorted, {}, [&](const Diagnostic& each) {
    return std::tuple(file_order.at(each.position.file), each.position.line, each.position.column);
  });
  if (overflowed_) sorted.push_back({.message = "there are more mistakes: mend these first"});
  return sorted;
}

}  // namespace ikbench::suite
