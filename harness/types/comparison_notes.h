#pragma once

// What a reader must know of a comparison that its change does not show. Notes are kept in the
// comparison's `method`.

#include <optional>
#include <string>
#include <vector>

#include "harness/types/comparison.h"

namespace ikbench {

/// Every note which says that both sides ran the same code has these words.
inline constexpr const char* kComparedWithItself = "compared with itself";
/// In the effective settings of a case that makes a comparison of its own: `{text, metrics}`.
inline constexpr const char* kCaseNote = "comparison_note";

/// Without `metric`, the note holds for all of them.
inline void add_note(Comparison& comparison, const std::string& text,
                     const std::optional<std::string>& metric = std::nullopt) {
  const Value& known = comparison.method["notes"];
  Value::List notes = known.is_list() ? known.list() : Value::List();
  notes.emplace_back(Value::Map{{"metric", metric}, {"text", text}});
  comparison.method.set("notes", std::move(notes));
}

/// Those that hold for `metric`, or all.
inline std::vector<std::string> notes_of(const Comparison& comparison,
                                         const std::optional<std::string>& metric = std::nullopt) {
  std::vector<std::string> texts;
  for (const Value& note : items_of(comparison.method["notes"])) {
    if (!metric || note["metric"].is_null() || note["metric"].text() == *metric)
      texts.push_back(note["text"].text());
  }
  return texts;
}

}  // namespace ikbench
