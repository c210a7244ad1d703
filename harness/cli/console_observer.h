#pragma once

#include <unistd.h>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include "harness/app/observer.h"
#include "harness/cli/terminal.h"
#include "reporters/console/progress.h"

namespace ikbench::cli {

/// Prints warnings and progress to stderr.
class ConsoleObserver final : public app::Observer {
 public:
  explicit ConsoleObserver(std::function<void()> on_accepted = [] {})
      : on_accepted_(std::move(on_accepted)) {}

  void diagnose(const Diagnostic& diagnostic) override {
    print_error((progress_ ? progress_->ended() : "") + render(diagnostic));
  }
  void inform(const std::string& sentence) override { print_error(sentence + "\n"); }
  void accepted() override { on_accepted_(); }

  void measuring_started(const Plan& plan) override {
    progress_.emplace(plan, terminal_width(STDERR_FILENO));
    start_ = Clock::now();
  }
  void case_started(std::size_t index) override {
    print_error(progress_->started(index, Clock::now() - start_));
  }
  void waiting(const std::string& status) override {
    print_error(progress_->waiting(Clock::now() - start_, status));
  }
  void case_finished(const CaseReport& report) override {
    print_error(progress_->finished(report));
  }
  void measuring_ended() override {
    print_error(progress_->ended());
    progress_.reset();
  }

 private:
  std::function<void()> on_accepted_;
  std::optional<reporters::Progress> progress_;
  Clock::time_point start_;
};

}  // namespace ikbench::cli
