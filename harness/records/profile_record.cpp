#include "harness/records/profile_record.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/fields.h"
#include "harness/base/quantity.h"
#include "harness/base/text.h"

namespace ikbench {

void fields(auto& field, KernelCounters& counters) {
  field("dram", counters.dram);
  field("compute", counters.compute);
  field("occupancy", counters.occupancy);
  field("bound", counters.bound);
}

void fields(auto& field, Hotspot& hotspot) {
  field("name", hotspot.name);
  field("full_name", hotspot.full_name);
  field("time", hotspot.time);
  field("count", hotspot.count);
  field.sparse("family", hotspot.family);
  field.if_present("counters", hotspot.counters);
  field.sparse("bytes", hotspot.bytes);
  field.sparse("total_time", hotspot.total_time);
  field.sparse("callers", hotspot.callers);
}

void fields(auto& field, IdleGap& gap) {
  field("start", gap.start);
  field("length", gap.length);
  field("after", gap.after);
  field("before", gap.before);
}

void fields(auto& field, GpuUse& gpu) {
  field("id", gpu.id);
  field("name", gpu.name);
  field("busy", gpu.busy);
  field("launches", gpu.launches);
  field("gaps", gpu.gaps);
}

void fields(auto& field, ProfileBar& bar) {
  field("name", bar.name);
  field("row", bar.row);
  field("start", bar.start);
  field("length", bar.length);
}

void fields(auto& field, Profile& profile) {
  field("format", profile.format);
  field("version", profile.version);
  field("unit", profile.unit);
  field("kernels", profile.kernels);
  field("copies", profile.copies);
  field("functions", profile.functions);
  field("kernel_time", profile.kernel_time);
  field("kernel_launches", profile.kernel_launches);
  field("copy_time", profile.copy_time);
  field("cpu_time", profile.cpu_time);
  field("window", profile.window);
  field("gpus", profile.gpus);
  field("bars", profile.bars);
  field.sparse("user_only", profile.is_user_only);
  field.sparse("time_within", profile.time_within);
  field("incomplete", profile.incomplete);
  field("notes", profile.notes);
}

void fields(auto& field, HotspotChange& change) {
  field("name", change.name);
  field("base", change.base);
  field("new", change.now);
  field("base_count", change.base_count);
  field("new_count", change.new_count);
  field.sparse("caller", change.caller);
}

void fields(auto& field, ProfileDiff& diff) {
  field("changes", diff.changes);
  field("base_total", diff.base_total);
  field("new_total", diff.new_total);
  field("work_ratio", diff.work_ratio);
  field("base_wall", diff.base_wall);
  field("new_wall", diff.new_wall);
  field("base_idle", diff.base_idle);
  field("new_idle", diff.new_idle);
  field("notes", diff.notes);
}

void fields(auto& field, CaseProfile& profiled) {
  field("case", profiled.case_id);
  field("profile", profiled.profile);
  field("work", profiled.work);
  field("work_unit", profiled.work_unit);
  field("wall", profiled.wall);
  field("diff", profiled.diff);
  field("baseline", profiled.baseline);
  field("notes", profiled.notes);
}

namespace records {
namespace {

/// At each end of a diff.
constexpr std::ptrdiff_t kChangesKept = 50;
constexpr std::size_t kTopKernels = 25;

Json percent(std::optional<double> share) {
  return share ? Json(*share * 100) : Json();
}

/// inferencekit describes only the busiest GPU.
Json nsys_timeline_fields(const Profile& profile) {
  Json::array_t top;
  for (const Hotspot& each : first_of(profile.kernels, kTopKernels)) {
    top.push_back(
        {{"name", each.name},
         {"family", each.family},
         {"count", each.count},
         {"total_ms", each.time * 1e3},
         {"mean_us", each.time * 1e6 / static_cast<double>(each.count)},
         {"pct_kernel_time", profile.kernel_time > 0 ? 100 * each.time / profile.kernel_time : 0}});
  }
  const GpuUse gpu = std::ranges::max(profile.gpus, {}, &GpuUse::busy);
  return {{"gpu_name", text_or_null(gpu.name)},
          {"device", gpu.id},
          {"window_ms", profile.window * 1e3},
          {"gpu_busy_ms", gpu.busy * 1e3},
          {"gpu_idle_ms", (profile.window - gpu.busy) * 1e3},
          {"gpu_busy_pct", percent(1 - profile.idle_share(gpu))},
          {"top_kernels", top}};
}

/// inferencekit has a row for each launch. Ours is the mean of a kernel's launches.
Json ncu_kernels_fields(const Profile& profile) {
  Json::array_t kernels;
  for (const Hotspot& each : profile.kernels) {
    const KernelCounters counters = each.counters.value_or(KernelCounters());
    kernels.push_back({{"index", kernels.size()},
                       {"kernel", each.name},
                       {"launches", each.count},
                       {"duration_us", each.time * 1e6 / static_cast<double>(each.count)},
                       {"dram_pct", percent(counters.dram)},
                       {"sm_pct", percent(counters.compute)},
                       {"occupancy_achieved_pct", percent(counters.occupancy)},
                       {"bound", counters.bound}});
  }
  return {{"kernels", kernels}};
}

Json rocprof_summary_fields(const Profile& profile) {
  return {{"kernels", list_of(profile.kernels, [](const Hotspot& each) {
             return Json{{"kernel", each.name},
                         {"dispatches", each.count},
                         {"duration_ns", std::round(each.time * 1e9)}};
           })}};
}

void describe_profile(const Profile& profile, evidence::Draft& draft) {
  const auto add = [&](const char* name, std::optional<double> value, const std::string& unit) {
    if (value) draft.metrics.push_back({name, value, unit, "value"});
  };
  if (profile.is_of_gpu()) {
    add("kernel_time", profile.kernel_time, unit::kSeconds);
    add("kernel_launches", static_cast<double>(profile.kernel_launches), unit::kCount);
    add("copy_time", profile.copy_time, unit::kSeconds);
    add("gpu_idle", profile.gpu_idle(), unit::kRatio);
  } else {
    add("cpu_time", profile.cpu_time, profile.unit);
  }
  if (profile.format == "nsys" && !profile.gpus.empty()) {
    draft.kind = "nsys_timeline";
    draft.data = overlay(draft.data, nsys_timeline_fields(profile));
    add("gpu_busy_pct", as_number(draft.data, "gpu_busy_pct"), "%");
    add("gpu_idle_ms", as_number(draft.data, "gpu_idle_ms"), "ms");
  } else if (profile.format == "ncu") {
    draft.kind = "ncu_kernels";
    draft.data = overlay(draft.data, ncu_kernels_fields(profile));
  } else if (profile.format == "rocprof") {
    draft.kind = "rocprof_summary";
    draft.data = overlay(draft.data, rocprof_summary_fields(profile));
  }
  if (!profile.gpus.empty()) {
    draft.identity["gpu"] = {{"name", text_or_null(profile.gpus.front().name)},
                             {"count", profile.gpus.size()}};
  }
  draft.summary +=
      fmt::format(": {} from {}", format_quantity(profile.total(), profile.unit), profile.format);
  draft.limitations = profile.notes;
  if (!profile.incomplete.empty()) draft.missing.push_back(profile.incomplete);
}

}  // namespace

evidence::Draft draft_profile(CaseProfile profiled, const std::string& sha256) {
  if (profiled.profile) profiled.profile = abridge(std::move(*profiled.profile));
  if (profiled.diff && std::ssize(profiled.diff->changes) > 2 * kChangesKept) {
    std::vector<HotspotChange>& changes = profiled.diff->changes;
    changes.erase(changes.begin() + kChangesKept, changes.end() - kChangesKept);
  }
  const auto now = std::chrono::system_clock::now();
  evidence::Draft draft{.kind = "benchmark",
                        .claim_class = "observed",
                        .summary = "The profile of " + profiled.case_id,
                        .started = now,
                        .ended = now,
                        .data = encode(profiled)};
  if (!sha256.empty()) draft.data["source_sha256"] = sha256;
  if (profiled.profile) {
    describe_profile(*profiled.profile, draft);
  } else {
    draft.summary += " was not taken: " + join(profiled.notes, "; ");
    draft.missing.emplace_back("profile");
  }
  return draft;
}

CaseProfile read_profile(const Json& record) {
  auto profiled = decode<CaseProfile>(lookup(record, "data"));
  if (!(profiled.work > 0)) throw std::runtime_error("a profile holds no work");
  profiled.evidence_id = as_text(record, "evidence_id");
  return profiled;
}

Json store_profile(const Profile& profile) {
  return encode(profile);
}

Profile restore_profile(const Json& stored) {
  return decode<Profile>(stored);
}

}  // namespace records
}  // namespace ikbench
