#pragma once

// Turns a draft into a record in the `inferencekit.evidence.v2` format.

#include <ikbench/json.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "harness/evidence/record.h"
#include "harness/evidence/redactor.h"

namespace ikbench::evidence {

inline constexpr std::string_view kRecordFile = "evidence.json";
inline constexpr std::size_t kLargestRecord = std::size_t{64} << 20U;

/// "2026-10-28T20:43:00.771Z", which sorts as the times do.
std::string format_time(Timestamp time);

/// A Provenance as records state it.
struct Maker {
  explicit Maker(const Provenance& provenance);
  std::string tool_version;
  std::string argv_digest;
};

/// The redacted record with its id. Takes the draft's data, and leaves its artifacts redacted as
/// the record lists them. Throws std::invalid_argument if the format does not allow the draft.
Json make_record(Draft& draft, const Maker& maker, const Redactor& redactor);

}  // namespace ikbench::evidence
