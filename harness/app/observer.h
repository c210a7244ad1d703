#pragma once

#include <cstddef>
#include <string>
#include "harness/base/diagnostic.h"
#include "harness/types/judged_run.h"
#include "harness/types/plan.h"

namespace ikbench::app {

/// Hears what a command has to say while it works. The command line prints it, and a test keeps it.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void diagnose(const Diagnostic& /*diagnostic*/) {}
  /// A whole sentence that is neither a warning nor an error.
  virtual void inform(const std::string& /*sentence*/) {}
  void warn(const std::string& message, const std::string& fix = "") {
    diagnose({.is_error = false, .message = message, .fix = fix});
  }

  /// The command has checked its input, and will now do its work. This is the last moment at which
  /// to refuse it, by throwing Mistake.
  virtual void accepted() {}

  /// `plan` lasts until measuring_ended().
  virtual void measuring_started(const Plan& /*plan*/) {}
  virtual void case_started(std::size_t /*index*/) {}
  /// Called now and then while a case runs.
  virtual void waiting(const std::string& /*status*/) {}
  virtual void case_finished(const CaseReport& /*report*/) {}
  virtual void measuring_ended() {}
};

}  // namespace ikbench::app
