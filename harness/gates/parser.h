#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/base/mistake.h"
#include "harness/base/quantity.h"
#include "harness/types/check.h"
#include "harness/types/declaration.h"

namespace ikbench::gates {

/// A benchmark that a check may name.
struct Measured {
  std::string name;
  std::vector<MetricSpec> metrics;
  /// Each sample is one operation. Percentiles of batch means would hide the tail.
  bool samples_are_single = false;
  bool looped = false;
  /// Those of its axes that are a number in every case.
  std::map<std::string, Dimension, std::less<>> axes;
};

class CheckMistake : public Mistake {
 public:
  CheckMistake(const Mistake& mistake, std::string focus)
      : Mistake(mistake), focus_(std::move(focus)) {}
  /// The part of the check to point at.
  const std::string& focus() const { return focus_; }

 private:
  std::string focus_;
};

/// Parses a check on `own`, one of `benchmarks`, and checks its names and dimensions. Only a
/// condition may name no metric. Throws CheckMistake.
Check parse_check(std::string_view text, const Measured& own,
                  const std::vector<Measured>& benchmarks, bool is_condition = false);

/// A formula on the metrics and axes of `own`. Its unit and kind follow from those.
/// Throws CheckMistake.
Derived parse_derived(std::string_view text, const Measured& own);

/// One metric of `own`, with or without a statistic. Throws CheckMistake.
Operand parse_metric(std::string_view text, const Measured& own);

}  // namespace ikbench::gates
