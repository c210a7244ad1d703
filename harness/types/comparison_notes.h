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

/// In a comparison's `method`: its variants took turns, and `pairing: together` would suit them.
inline constexpr const char* kCouldRunTogether = "could_run_together";

/// Without `metric`, the note holds for all of them.
inline void add_note(Comparison& comparison, const std::string& text,
                     const std::optional<std::string>& metric = std::nullopt) {
  comparison.method["notes"].push_back(Json{{"metric", metric}, {"text", text}});
}

/// Those that hold for `metric`, or all.
inline std::vector<std::string> notes_of(const Comparison& comparison,
                                         const std::optional<std::string>& metric = std::nullopt) {
  std::vector<std::string> texts;
  for (const Json& note : items_of(lookup(comparison.method, "notes"))) {
    if (!metric || lookup(note, "metric").is_null() || as_text(note, "metric") == *metric)
      texts.push_back(as_text(note, "text"));
  }
  return texts;
}

}  // namespace ikbench
