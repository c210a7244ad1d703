#include "harness/evidence/manifests.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>
#include <span>
#include <tuple>

#include "harness/base/lists.h"
#include "harness/base/parallel.h"
#include "harness/evidence/dates.h"
#include "harness/evidence/envelope.h"
#include "harness/os/descriptor.h"

namespace ikbench::evidence {
namespace {

/// As we write a record, its kind comes third. One that was saved another way is read whole.
bool is_plainly_no_manifest(const std::string& file) {
  const Descriptor input(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 256> bytes{};
  const ssize_t count = ::read(input.get(), bytes.data(), bytes.size());
  const std::string_view head(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return head.starts_with("{\n  \"schema\": ") && head.find("\"claim_class\": ") != head.npos &&
         head.find("\"manifest\"") == head.npos;
}

std::vector<Manifest> manifests_among(std::span<const std::string> files) {
  std::vector<Manifest> entries;
  for (const std::string& name : files) {
    if (is_plainly_no_manifest(name)) continue;
    const std::filesystem::path file = name;
    Manifest entry = read_manifest(
        file.filename() == kRecordFile ? file.parent_path().filename() : file.stem(), file);
    if (entry.role == "run" || entry.role == "plan" || entry.role == "fleet")
      entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<Manifest> manifests_in(const Archive& archive) {
  // What other machines wrote is in no cache here, so these threads mostly wait for the disk.
  constexpr std::size_t kReaders = 16;
  constexpr std::size_t kManifestsAtOnce = 512;
  std::vector<std::string> files;
  archive.for_each_file([&](const std::filesystem::path& file) { files.push_back(file); });
  std::vector<Manifest> entries;
  make_ahead((files.size() + kManifestsAtOnce - 1) / kManifestsAtOnce,
             [&](std::size_t batch) {
               return manifests_among(
                   first_of(std::span(files).subspan(batch * kManifestsAtOnce), kManifestsAtOnce));
             },
             [&](std::size_t /*batch*/, std::vector<Manifest> found) {
               append(entries, std::move(found));
             },
             kReaders);
  return entries;
}

}  // namespace

Manifest read_manifest(const std::string& id, const std::filesystem::path& file) {
  const Inspection inspection = inspect_record(file);
  Manifest manifest{entry_for(id, file, inspection)};
  manifest.stated = manifest.measured = manifest.ended;
  const Timestamp written = times_of(file).written;
  const Timestamp latest = std::chrono::system_clock::now() + kClockSlack;
  if (written <= latest) manifest.stored = format_time(written);
  if (!manifest.fault.empty()) return manifest;
  try {
    manifest.stated = as_text(inspection.record, "provenance", "ended");
    manifest.measured = format_time(parse_time(manifest.ended) - pause_of(inspection.record));
    manifest.is_in_future = parse_time(manifest.stated) > latest;
    manifest.is_confirmed = std::chrono::abs(parse_time(manifest.stated) - written) <= kClockSlack;
  } catch (const std::runtime_error&) {
    return manifest;  // Reading the run will say what is wrong with it.
  }
  return manifest;
}

std::vector<Manifest> scan_manifests(const Archive& archive) {
  std::vector<Manifest> entries = manifests_in(archive);
  std::map<std::string, const Manifest*> plans;
  for (const Manifest& entry : entries) {
    if (entry.role == "plan") plans[entry.id] = &entry;
  }
  for (Manifest& entry : entries) {
    if (const auto plan = plans.find(entry.plan); plan != plans.end() && entry.role == "run") {
      entry.suites = plan->second->suites;
      entry.labels = plan->second->labels;
    }
  }
  // A clock may have been set while the run went on, so its plan can be dated after its manifest.
  std::ranges::sort(entries, std::greater(), [](const Manifest& entry) {
    return std::tie(entry.role, entry.ended, entry.id);
  });
  std::set<std::string> seen;
  std::erase_if(entries, [&](const Manifest& entry) {
    return !entry.plan.empty() && !seen.insert(entry.plan).second;
  });
  std::ranges::sort(entries, std::greater(), [](const Manifest& entry) {
    return std::tie(entry.measured, entry.role, entry.id);
  });
  return entries;
}

const std::vector<Manifest>& ManifestScans::of(const Archive& archive) {
  std::vector<Manifest>& entries = scans_[archive.folder()];
  if (entries.empty()) entries = scan_manifests(archive);
  return entries;
}

}  // namespace ikbench::evidence
