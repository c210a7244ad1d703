#include "harness/runner/capture.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>
#include <utility>

#include "harness/base/text.h"
#include "harness/os/files.h"
#include "harness/profilers/reading.h"
#include "harness/profilers/recorder.h"
#include "harness/records/profile_record.h"
#include "harness/runner/messages.h"
#include "harness/runner/steps.h"

namespace ikbench::runner {
namespace {

/// For each of the profiler's own steps. Writing out a server's trace can take minutes.
constexpr Seconds kProfilerPatience{600};
/// Batches this long hide what a loop does before and after its timed part.
constexpr Seconds kProfiledBatch{0.1};

class CaseCapture {
 public:
  CaseCapture(RunningCase& running, const CaptureOptions& options, const OnWait& on_wait)
      : running_(running),
        options_(options),
        helper_(on_wait),
        fixtures_(on_wait),
        worker_([this, on_wait](const std::string& status) {
          fixtures_.drain_output();
          on_wait(status);
        }) {}

  CaseProfile take() {
    launch();
    running_.enter(worker_, fixtures_);
    if (running_.workload.declaration().mode == Mode::Looped) {
      run_loop();
    } else {
      run_once();
    }
    end_processes();
    const std::optional<std::string> kept = keep_raw_capture();
    read();
    if (kept) {
      profiled_.notes.push_back(fmt::format("{} holds {:.0f} {}{}, and may hold secrets", *kept,
                                            profiled_.work, profiled_.work_unit,
                                            profiled_.work < 1.5 ? "" : "s"));
    }
    return std::move(profiled_);
  }

 private:
  std::filesystem::path capture() const {
    return recorder_ ? recorder_->capture() : folder_ / "capture.stacks";
  }

  void launch() {
    running_.context.is_profiled = true;
    if (!options_.tool) {
      running_.context.profile_file = capture();
      return;
    }
    const double length = std::max(options_.length, kCaptureTime).count();
    profilers::Recording recording{*options_.tool, true, options_.cpus * length};
    if (running_.workload.declaration().fresh_process &&
        !running_.workload.declaration().reports_means && running_.service.is_null())
      recording.process_time = options_.length.count();
    recorder_.emplace(std::move(recording), folder_);
    if (!running_.service.is_null()) return fixtures_.service().launch_under(recorder_->prefix());
    worker_.call(overlay(request_for(Step::Relaunch), {{"prefix", recorder_->prefix()}}),
                 Deadline(kProfilerPatience));
  }

  process::Execution attempt_command(const profilers::Words& words) {
    if (words.empty()) return {};
    return run_step(helper_, {{"folder", "/"}, {"arguments", words}}, kProfilerPatience);
  }

  void tell_profiler(const profilers::Words& words) {
    const process::Execution ran = attempt_command(words);
    if (ran.report.status == 0) return;
    throw std::runtime_error(fmt::format("its `{}` {}{}", words.at(1),
                                         describe_wait_status(ran.report.status),
                                         process::last_words(ran)));
  }

  void set_sampling(bool is_on) {
    if (recorder_) recorder_->set_sampling(is_on);
  }
  void start_recording() {
    if (recorder_) tell_profiler(recorder_->start_command());
    running_.restart_timeout();
  }
  void stop_recording() {
    if (recorder_) tell_profiler(recorder_->stop_command());
    running_.restart_timeout();
  }

  void count_work(const Timing& timing, std::int64_t iterations) {
    const auto count = static_cast<double>(iterations);
    // Such a sample repeats its work for as long as it likes, and does not say how often.
    const bool is_mean = running_.workload.declaration().reports_means;
    const double work = is_mean ? timing.wall / timing.time : count;
    profiled_.work += work;
    profiled_.wall += work * timing.time.count();
    if (timing.metrics.contains(kCpuTime)) cpu_time_ += work * timing.metrics.at(kCpuTime);
  }

  void run_loop() {
    const Declaration& declaration = running_.workload.declaration();
    profiled_.work = 0;
    profiled_.work_unit = "iteration";
    running_.prepare();
    LoopDriver loop = running_.loop();
    Seconds last_wall = kProfiledBatch;
    loop.sample = [&, sample = loop.sample](std::int64_t iterations) {
      Timing timing = sample(iterations);
      if (recorder_ && !recorder_->waits()) count_work(timing, iterations);
      last_wall = timing.wall;
      return timing;
    };
    std::int64_t iterations = warm_up(loop, running_.planned.sampling, declaration);
    if (!declaration.single_iteration && !running_.planned.sampling.iterations)
      iterations *= static_cast<std::int64_t>(std::clamp(kProfiledBatch / last_wall, 1.0, 100.0));

    start_recording();
    const Deadline enough(kCaptureTime);
    do {
      running_.before_sample();
      set_sampling(true);
      running_.start_sample(iterations);
      count_work(running_.end_sample(), iterations);
      set_sampling(false);
      running_.after_sample();
    } while (enough.left() > Seconds(0));
    stop_recording();
    running_.finish({});
  }

  void run_once() {
    start_recording();
    set_sampling(true);
    const Clock::time_point start = Clock::now();
    const Result result = running_.measure();
    profiled_.wall = Seconds(Clock::now() - start).count();
    set_sampling(false);
    stop_recording();
    if (result.error) throw std::runtime_error(*result.error);
    // A case that runs for a set time does more work when it is faster.
    profiled_.work_unit = "run";
    for (const MetricSpec& spec : running_.metrics) {
      const auto found = result.metrics.find(spec.name);
      const auto* each =
          found == result.metrics.end() ? nullptr : std::get_if<Distribution>(&found->second);
      if (each == nullptr || each->count() == 0) continue;
      profiled_.work = static_cast<double>(each->count());
      profiled_.work_unit =
          running_.workload.declaration().measures_server ? "request" : "operation";
      return;
    }
  }

  void end_processes() {
    worker_.dismiss(Deadline(kProfilerPatience));
    // The session is gone already if the worker was its program.
    if (recorder_ && !running_.service.is_null()) {
      attempt_command(recorder_->shutdown_command());
      const Deadline patience(Seconds(15));
      while (patience.left() > Seconds(0) &&
             contains(attempt_command(recorder_->sessions_command()).output, recorder_->session()))
        std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    fixtures_.keep_only({});
    fixtures_.service().stop();
  }

  /// Gives where.
  std::optional<std::string> keep_raw_capture() {
    namespace fs = std::filesystem;
    if (!options_.keep_as || !is_there(capture())) return std::nullopt;
    std::string kept = options_.keep_as->string() + capture().extension().string();
    std::error_code error;
    fs::permissions(capture(), fs::perms::group_all | fs::perms::others_all,
                    fs::perm_options::remove, error);
    fs::copy(capture(), kept, fs::copy_options::recursive | fs::copy_options::overwrite_existing,
             error);
    if (!error) return kept;
    profiled_.notes.push_back(
        fmt::format("the capture cannot be kept as {}: {}", kept, error.message()));
    return std::nullopt;
  }

  void read() {
    if (!is_there(capture())) throw profilers::EmptyCapture("it wrote nothing");
    const std::string& within = running_.workload.declaration().profiled_within;
    Profile& profile =
        profiled_.profile.emplace(read_capture_in(helper_, capture(), within, kProfilerPatience));
    // The time down there tells how many iterations there were better than the process's life does.
    const double inside = std::exchange(profile.time_within, 0);
    if (inside <= 0 || !(cpu_time_ > 0)) return;
    profiled_.work *= inside / cpu_time_;
    profiled_.wall *= inside / cpu_time_;
  }

  RunningCase& running_;
  const CaptureOptions& options_;
  /// It runs the profiler's other commands. The folder is its own, so it outlasts the others.
  Worker helper_;
  const std::filesystem::path folder_ = as_text(
      helper_.call(request_for(Step::MakeFolder), Deadline(kProfilerPatience)).body, "path");
  std::optional<profilers::Recorder> recorder_;
  Fixtures fixtures_;
  Worker worker_;
  /// What the loop says that its work took.
  double cpu_time_ = 0;
  CaseProfile profiled_;
};

}  // namespace

CaseProfile capture_case(RunningCase& running, const CaptureOptions& options,
                         const OnWait& on_wait) {
  return CaseCapture(running, options, on_wait).take();
}

Profile read_capture_in(Worker& worker, const std::string& path, const std::string& within,
                        Seconds timeout) {
  const Json request =
      overlay(request_for(Step::ReadCapture), {{"path", path}, {"within", within}});
  const Json reply = worker.call(request, Deadline(timeout)).body;
  if (const auto why = optional_text(reply, "empty")) throw profilers::EmptyCapture(*why);
  return records::restore_profile(lookup(reply, "profile"));
}

}  // namespace ikbench::runner
