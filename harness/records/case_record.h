#pragma once

#include <ikbench/result.h>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "harness/evidence/record.h"
#include "harness/types/declaration.h"
#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::records {

/// How a case ended.
struct Measurement {
  Status status = Status::Ok;
  std::string reason;
  /// False if it was skipped as Inapplicable.
  bool applies = true;
  Result result;
  /// What the sampler did, for a looped case.
  Json sampling;
  std::uint64_t seed = 0;
  evidence::Timestamp started;
  evidence::Timestamp ended;
};

/// What a record says of the case, whatever its result.
struct CaseHeading {
  const Plan& plan;
  std::size_t index;
  const Declaration& declaration;
  const std::vector<MetricSpec>& metrics;
};

/// The statistics of a reading. `tails` allows percentiles of samples.
std::map<Statistic, Figure> figures_of(const Reading& reading, bool tails);

/// `children` is a list of {name, evidence_id}.
evidence::Draft draft_case(const CaseHeading& heading, const Measurement& measurement,
                           Json children);

/// Throws std::exception if the record is not of a case of this plan.
CaseReport read_case(const Json& record, const Plan& plan);

}  // namespace ikbench::records
