#include "harness/evidence/manifests.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "harness/core/descriptor.h"
#include "harness/evidence/envelope.h"

namespace ikbench::evidence {
namespace {

/// As we write a record, its kind comes third. One that was saved another way is read whole.
bool is_plainly_no_manifest(const std::filesystem::path& file) {
  const Descriptor input(::open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 256> bytes{};
  const ssize_t count = ::read(input.get(), bytes.data(), bytes.size());
  const std::string_view head(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
  return head.starts_with("{\n  \"schema\": ") && head.find("\"claim_class\": ") != head.npos &&
         head.find("\"manifest\"") == head.npos;
}

}  // namespace

std::vector<Entry> scan_manifests(const Archive& archive) {
  std::vector<Entry> entries;
  archive.for_each_file([&](const std::filesystem::path& file) {
    if (is_plainly_no_manifest(file)) return;
    Entry entry = read_entry(
        file.filename() == kRecordFile ? file.parent_path().filename() : file.stem(), file);
    if (entry.role == "run" || entry.role == "plan" || entry.role == "fleet")
      entries.push_back(std::move(entry));
  });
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

}  // namespace ikbench::evidence
