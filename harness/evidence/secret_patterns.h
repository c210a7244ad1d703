#pragma once

// Finds secrets by the text around them. Every search is linear in the length of the text.

#include <cstddef>
#include <string_view>
#include <vector>

namespace ikbench::evidence {

/// Stands in for a secret that belongs to no known variable.
inline constexpr std::string_view kRedacted = "[redacted]";

/// The bytes from `begin` up to `end`. The searches give these in order, and never overlapping.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Stand-ins (`[redacted]`, `${env.NAME}`), evidence ids and digests.
std::vector<Span> find_public_words(std::string_view text);

/// Whether a value may stay although its key is secret: it is empty, or one of the above.
bool reveals_nothing(std::string_view value);

/// The values in `"api_key": "…"`, `token=…`, `--api-key …` and `Authorization: …`, also in lists,
/// pairs and wrappers such as `Some("…")`, and the signatures of signed URLs.
std::vector<Span> find_assigned_secrets(std::string_view text);

/// The passwords in `scheme://user:password@host`, and the tokens in `scheme://token@host`.
std::vector<Span> find_url_secrets(std::string_view text);

}  // namespace ikbench::evidence
