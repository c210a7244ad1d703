#pragma once

// Finding records without reading them all.
//
// The files are the truth. `<runs>/.index.sqlite` only saves time: readers bring it up to date,
// make it again if it is damaged, and do without it if it cannot be written. Writers never touch
// it.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "harness/evidence/archive.h"
#include "harness/evidence/entry.h"
#include "harness/evidence/record.h"

namespace ikbench::evidence {

/// A record must meet every part that is given.
struct Query {
  /// Any of these; the last two in any letter case.
  std::vector<std::string> roles;
  std::vector<std::string> kinds;
  std::vector<std::string> statuses;
  /// A part of the text, in any letter case.
  std::optional<std::string> case_id;
  std::optional<std::string> gpu;
  std::optional<std::string> model;
  /// Of its run. A label is NAME=value.
  std::optional<std::string> plan;
  std::optional<std::string> suite;
  std::vector<std::string> labels;
  /// As records spell a time.
  std::optional<std::string> since;
  std::optional<std::string> before;

  std::optional<std::size_t> limit;
};

struct Listing {
  /// Newest first. Each has been checked against its file's size and times.
  std::vector<Entry> entries;
  /// How many there would be with no limit.
  std::size_t matching = 0;
  /// Those that are known to have a fault, whatever the query. They are not among `entries`.
  std::vector<Entry> damaged;
};

Listing list_records(const Archive& archive, const Query& query);

/// The manifests of measured runs, newest first, with those that have a fault. A run that was
/// resumed has only its last, and those of `ikbench noise` are left out. Those dated after
/// `now` come last, or one would be the latest until its date.
std::vector<Entry> list_runs(const Archive& archive,
                             Timestamp now = std::chrono::system_clock::now());

}  // namespace ikbench::evidence
