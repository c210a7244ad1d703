#pragma once

// Where the time went: the summary of a profiler's capture, and the difference between two.
// None of this holds a capture's environment, command line or host name.

#include <ikbench/units.h>

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ikbench {

/// Nsight Compute's view of a kernel. Each figure is a share of its peak, and a mean over the
/// launches, weighted by their time.
struct KernelCounters {
  std::optional<double> dram;
  std::optional<double> compute;
  std::optional<double> occupancy;
  /// "memory-bound", "compute-bound", "latency-bound", "mixed" or "unknown".
  std::string bound;
};

/// A kernel, a function or a kind of copy.
struct Hotspot {
  /// For people. No other in its list has it.
  std::string name;
  /// What makes it the same thing in another profile.
  std::string full_name;
  /// In the profile's unit. A function's leaves out the functions that it calls.
  double time = 0;
  /// Launches, copies, samples or calls.
  std::int64_t count = 0;
  /// For a kernel: "attention", "gemm".
  std::string family;
  std::optional<KernelCounters> counters;
  /// For a copy, if the capture says.
  std::int64_t bytes = 0;
  /// For a function: its time with that of the functions that it calls.
  double total_time = 0;
  /// For a function of the system's: its time, by the program's own function that led to it.
  std::map<std::string, double> callers;
};

/// A stretch in which a GPU did nothing. It starts so many seconds into the profile's window.
struct IdleGap {
  double start = 0;
  double length = 0;
  /// The work on each side of it. Empty at an end of the window.
  std::string after;
  std::string before;
};

struct GpuUse {
  std::int64_t id = 0;
  std::string name;
  /// The seconds in which at least one kernel or copy ran.
  double busy = 0;
  std::int64_t launches = 0;
  /// The longest few, longest first.
  std::vector<IdleGap> gaps;
};

/// A bar of a flame graph or of a timeline.
struct ProfileBar {
  std::string name;
  /// The depth in the stack, or the stream.
  std::int64_t row = 0;
  double start = 0;
  double length = 0;
};

struct Profile {
  /// "nsys", "ncu", "rocprof", "chrome", "perf" or "python".
  std::string format;
  /// Of the tool, if the file says.
  std::string version;
  /// What the times count: seconds, or one of perf's events, such as "cycles".
  std::string unit = unit::kSeconds;
  /// Each has the most time first. A profile has either functions, or kernels and copies.
  std::vector<Hotspot> kernels;
  std::vector<Hotspot> copies;
  std::vector<Hotspot> functions;
  /// Sums over all GPUs or threads, so that work which overlaps counts twice.
  double kernel_time = 0;
  std::int64_t kernel_launches = 0;
  /// Absent if the capture does not show copies.
  std::optional<double> copy_time;
  double cpu_time = 0;
  /// The seconds from the first work on any GPU to the last. Zero without timestamps.
  double window = 0;
  std::vector<GpuUse> gpus;
  /// For functions: the wider frames of a flame graph, each after its caller. For kernels: a
  /// stretch from the middle of the busiest GPU's timeline.
  std::vector<ProfileBar> bars;
  /// It lacks the time in the operating system, which perf samples only with privileges.
  bool is_user_only = false;
  /// The CPU time below the functions that read_profile()'s `within` names. No record keeps it.
  double time_within = 0;
  /// Why the figures may flatter, if they may: the capture lacks some of the work.
  std::string incomplete;
  std::vector<std::string> notes;

  bool is_of_gpu() const { return functions.empty(); }
  /// Kernels and copies, or functions.
  double total() const { return kernel_time + copy_time.value_or(0) + cpu_time; }
  /// Among the GPUs that ran kernels, if any did. Null without timestamps.
  const GpuUse* idlest_gpu() const;
  double idle_share(const GpuUse& gpu) const { return window > 0 ? 1 - gpu.busy / window : 0; }
  /// That of the idlest GPU.
  std::optional<double> gpu_idle() const;
};

/// With no more hotspots, and no longer names, than a record should hold. The sums stay whole.
Profile abridge(Profile profile);

/// A hotspot on two sides, for equal work. A side that lacks it has zeros.
struct HotspotChange {
  std::string name;
  std::string full_name;
  double base = 0;
  double now = 0;
  double base_count = 0;
  double new_count = 0;
  /// For a function of the system's: the program's own through which most of the change came.
  std::string caller;

  double growth() const { return now - base; }
};

struct ProfileDiff {
  /// The largest growth first.
  std::vector<HotspotChange> changes;
  double base_total = 0;
  double new_total = 0;
  /// How many times the base's work the new capture holds. Its figures were divided by this.
  double work_ratio = 1;
  /// The wall time of that work, and the idlest GPU's share of idle time, where they are known.
  std::optional<double> base_wall;
  std::optional<double> new_wall;
  std::optional<double> base_idle;
  std::optional<double> new_idle;
  std::vector<std::string> notes;
};

/// One case, run once more under a profiler after the measuring.
struct CaseProfile {
  std::string case_id;
  /// Absent if it could not be profiled. The notes then say why.
  std::optional<Profile> profile;
  /// The capture holds so many of `work_unit`, which took so many seconds.
  double work = 1;
  /// "iteration", "request", "operation" or "run".
  std::string work_unit;
  double wall = 0;
  /// For one unit of work, against what `baseline` names: "variant base".
  std::optional<ProfileDiff> diff;
  std::string baseline;
  std::vector<std::string> notes;
  std::optional<std::string> evidence_id;
};

}  // namespace ikbench
