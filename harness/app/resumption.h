#pragma once

// Carrying on with a run that was stopped.

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/app/environment_digests.h"
#include "harness/app/observer.h"
#include "harness/evidence/archive.h"
#include "harness/evidence/claim.h"

namespace ikbench::app {

/// The records of a case, or of all its variants.
struct FinishedCases {
  std::vector<Json> cases;
  std::vector<std::string> children;
  std::vector<Json> comparisons;
};

class Resumption {
 public:
  /// The latest stopped run that `now` can carry on. Nothing if these suites have none. Throws
  /// Mistake if they have, but each is alive, or something has changed since.
  static std::optional<Resumption> find(const std::filesystem::path& store, const Opening& now,
                                        Observer& observer);

  const Opening& opening() const { return opening_; }
  bool has_finished_cases() const { return !cases_.empty(); }
  evidence::Claim take_claim() { return std::move(claim_); }

  /// Nothing unless they are all there and verify. Variants were measured against each other, so
  /// they are taken together or not at all.
  std::optional<FinishedCases> finished(std::size_t first, std::size_t count) const;

 private:
  Resumption(evidence::Archive archive, Opening opening, evidence::Claim claim, Observer& observer);
  void warn_of_loss(const std::filesystem::path& file, const std::string& fault) const;
  bool verifies(const std::string& id) const;

  evidence::Archive archive_;
  Opening opening_;
  evidence::Claim claim_;
  Observer* observer_;
  /// The ids of the latest records, by the id of their case.
  std::map<std::string, std::string> cases_;
  std::multimap<std::string, std::string> comparisons_;
};

/// Once a run has finished, --resume must not go back to an earlier try at the same suites. A run
/// of only some of their cases, as while debugging, gives up only a try at just those.
void give_up_earlier_tries(const std::filesystem::path& store, const Opening& finished);

}  // namespace ikbench::app
