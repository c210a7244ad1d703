#pragma once

// Each command takes its parsed options and gives the exit code. A Mistake is bad usage.

#include <optional>
#include <string>
#include <vector>

#include "harness/core/judged_run.h"
#include "harness/core/workload.h"

namespace ikbench::cli {

inline constexpr int kFoundFault = 1;
inline constexpr int kBadUsage = 2;
inline constexpr int kNothingRan = 3;
inline constexpr int kFault = 4;

/// Which cases of which suites.
struct Selection {
  std::vector<std::string> suites;
  std::vector<std::string> configs;
  std::vector<std::string> assignments;
  std::optional<std::string> filter;
  std::vector<std::string> tags;
};

struct StoreOptions {
  std::optional<std::string> runs_dir;
  /// The whole command line.
  std::vector<std::string> arguments;
};

struct SlurmOptions {
  bool is_on = false;
  std::optional<std::string> nodelist;
  std::optional<std::string> partition;
  std::optional<std::string> reservation;
  bool power_up = false;
  std::vector<std::string> arguments;
  std::string deadline = "1h";
  std::size_t allowed_missing = 0;
};

struct RunOptions : StoreOptions {
  Selection selection;
  std::vector<std::string> labels;
  std::vector<std::string> reports;
  std::vector<std::string> baselines;
  std::optional<std::string> export_to;
  bool resume = false;
  SlurmOptions slurm;
  bool allow_unproven = false;
};

struct ReportOptions : StoreOptions {
  std::string run = "latest";
  std::vector<std::string> reports;
};

struct CompareOptions : StoreOptions {
  std::string baseline;
  std::string candidate;
  std::vector<std::string> metrics;
  std::optional<std::string> tolerance;
  std::optional<std::string> noise;
  std::vector<std::string> reports;
  bool allow_unproven = false;
};

struct BaselineOptions : StoreOptions {
  std::string name;
  std::vector<std::string> runs;
};

struct NoiseOptions : StoreOptions {
  Selection selection;
  std::size_t rounds = 10;
  bool json = false;
};

struct EvidenceOptions : StoreOptions {
  std::vector<std::string> references;
  bool json = false;
  bool no_artifacts = false;
};

struct ListEvidenceOptions : StoreOptions {
  std::optional<std::string> reference;
  std::vector<std::string> kinds;
  std::vector<std::string> roles;
  std::vector<std::string> statuses;
  std::vector<std::string> labels;
  std::optional<std::string> suite;
  std::optional<std::string> case_id;
  std::optional<std::string> gpu;
  std::optional<std::string> model;
  std::optional<std::string> since;
  std::optional<std::string> before;
  std::optional<std::size_t> limit;
  bool all = false;
  bool json = false;
};

struct PruneOptions : StoreOptions {
  std::string older_than;
  bool remove = false;
};

struct FleetOptions : StoreOptions {
  std::vector<std::string> references;
  std::optional<std::string> suite;
  std::optional<std::string> since;
  std::vector<std::string> expected;
  std::vector<std::string> reports;
  std::size_t allowed_missing = 0;
  bool allow_unproven = false;
};

struct HistoryOptions : StoreOptions {
  std::string suite;
  std::optional<std::string> node;
  std::vector<std::string> labels;
  std::optional<std::string> filter;
  std::vector<std::string> metrics;
  std::optional<std::string> since;
  std::size_t last = 365;
  std::string tolerance = "2%";
  std::vector<std::string> reports;
};

struct InitOptions : StoreOptions {
  std::optional<std::string> from_run;
  std::string tolerance = "10%";
  std::string file = "ikbench.yaml";
  std::optional<std::string> model;
  std::optional<std::string> url;
  std::optional<std::string> served_model;
  std::optional<int> devices;
};

struct DoctorOptions {
  std::optional<int> pid;
  std::string timeout = "20s";
  bool json = false;
};

struct WorkloadsOptions {
  std::optional<std::string> name;
  bool schema = false;
  bool markdown = false;
};

int run(const RunOptions& options, const Registry& registry);
int run_on_slurm(const RunOptions& options, const Registry& registry);
int fleet(const FleetOptions& options, const Registry& registry);
int history(const HistoryOptions& options, const Registry& registry);
int report(const ReportOptions& options, const Registry& registry);
int compare(const CompareOptions& options, const Registry& registry);
int set_baseline(const BaselineOptions& options);
int list_baselines(const BaselineOptions& options);
int noise(const NoiseOptions& options, const Registry& registry);
int list_evidence(const ListEvidenceOptions& options);
int show_evidence(const EvidenceOptions& options);
int verify_evidence(const EvidenceOptions& options);
int prune_evidence(const PruneOptions& options);
int init(const InitOptions& options, const Registry& registry);
int diagnose(const DoctorOptions& options, const Registry& registry);
int list(const Selection& selection, const Registry& registry);
int workloads(const WorkloadsOptions& options, const Registry& registry);

}  // namespace ikbench::cli
