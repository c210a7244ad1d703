#include "harness/evidence/manifests.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <span>
#include <tuple>

#include "harness/core/descriptor.h"
#include "harness/core/parallel.h"
#include "harness/evidence/envelope.h"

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

std::vector<Entry> manifests_among(std::span<const std::string> files) {
  std::vector<Entry> entries;
  for (const std::string& name : files) {
    if (is_plainly_no_manifest(name)) continue;
    const std::filesystem::path file = name;
    Entry entry = read_entry(
        file.filename() == kRecordFile ? file.parent_path().filename() : file.stem(), file);
    if (entry.role == "run" || entry.role == "plan" || entry.role == "fleet")
      entries.push_back(std::move(entry));
  }
  return entries;
}

std::vector<Entry> manifests_in(const Archive& archive) {
  // What other machines wrote is in no cache here, so these threads mostly wait for the disk.
  constexpr std::size_t kReaders = 16;
  constexpr std::size_t kBatch = 512;
  std::vector<std::string> files;
  archive.for_each_file([&](const std::filesystem::path& file) { files.push_back(file); });
  std::vector<Entry> entries;
  make_ahead((files.size() + kBatch - 1) / kBatch,
             [&](std::size_t batch) {
               const auto rest = std::span(files).subspan(batch * kBatch);
               return manifests_among(rest.first(std::min(kBatch, rest.size())));
             },
             [&](std::size_t /*batch*/, std::vector<Entry> found) {
               std::ranges::move(found, std::back_inserter(entries));
             },
             kReaders);
  return entries;
}

}  // namespace

std::vector<Entry> scan_manifests(const Archive& archive) {
  std::vector<Entry> entries = manifests_in(archive);
  std::ranges::sort(entries, std::greater(),
                    [](const Entry& entry) { return std::tie(entry.ended, entry.role, entry.id); });
  std::map<std::string, const Entry*> plans;
  for (const Entry& entry : entries) {
    if (entry.role == "plan") plans[entry.id] = &entry;
  }
  for (Entry& entry : entries) {
    if (const auto plan = plans.find(entry.plan); plan != plans.end() && entry.role == "run") {
      entry.suites = plan->second->suites;
      entry.labels = plan->second->labels;
    }
  }
  return entries;
}

const std::vector<Entry>& ManifestScans::of(const Archive& archive) {
  std::vector<Entry>& entries = scans_[archive.folder()];
  if (entries.empty()) entries = scan_manifests(archive);
  return entries;
}

}  // namespace ikbench::evidence
