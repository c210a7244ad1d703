#include "harness/evidence/archive.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <tuple>

#include "harness/core/descriptor.h"
#include "harness/core/digest.h"
#include "harness/core/json.h"
#include "harness/core/mistake.h"
#include "harness/evidence/envelope.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExportFolder = "evidence";

/// By the head of the file, since a store holds a great many other records.
bool may_be_a_run(const fs::path& file) {
  try {
    std::string head = read_file(file, 8192);
    std::erase_if(head, [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; });
    return head.find(R"("role":"run")") != std::string::npos;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

bool is_id(std::string_view text) {
  return text.size() == 67 && text.starts_with("ev_") &&
         text.find_first_not_of("0123456789abcdef", 3) == std::string_view::npos;
}

Value read_record(const fs::path& file) {
  constexpr const char* kFix = "restore the original, or measure again";
  Value record;
  try {
    if (!fs::is_regular_file(file)) throw std::runtime_error("there is no such file");
    const std::string json = read_file(file, kLargestRecord);
    if (json.size() > kLargestRecord) throw std::runtime_error("it is past the limit of 64 MiB");
    record = parse_json(json);
  } catch (const std::runtime_error& error) {
    throw Mistake(fmt::format("cannot read the record {}: {}", file.string(), error.what()), kFix);
  }
  if (!record["evidence_id"].is_text()) {
    throw Mistake(file.string() + " is JSON, but no evidence record",
                  "give a run's id, or a folder that --export wrote");
  }
  Value content = record;
  std::erase_if(content.map(), [](const auto& member) { return member.first == "evidence_id"; });
  if ("ev_" + sha256_of(canonical_json(content)) != record["evidence_id"].text()) {
    throw Mistake(
        fmt::format("{} has been edited: its content does not match its id", file.string()), kFix);
  }
  return record;
}

Archive::Archive(fs::path folder) : folder_(std::move(folder)) {
  std::error_code absent;
  if (fs::is_directory(folder_ / kExportFolder, absent)) {
    folder_ /= kExportFolder;
    is_export_ = true;
    if (!ids().empty()) return;
    folder_ = folder_.parent_path();
  }
  // An export's inner folder, given by itself.
  is_export_ = true;
  is_export_ = !ids().empty();
}

Archive Archive::around(const fs::path& file) {
  const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  return Archive(file.filename() == kRecordFile ? folder.parent_path() : folder);
}

fs::path Archive::file_of(const std::string& id) const {
  if (!is_id(id)) throw Mistake("a record cites something that is no id", "measure again");
  return is_export_ ? folder_ / (id + ".json") : folder_ / id / kRecordFile;
}

Value Archive::read(const std::string& id) const {
  const fs::path file = file_of(id);
  Value record = read_record(file);
  if (record["evidence_id"].text() != id) {
    throw Mistake(fmt::format("{} has been edited: it holds another record", file.string()),
                  "restore the original, or measure again");
  }
  return record;
}

std::vector<std::string> Archive::ids() const {
  std::vector<std::string> ids;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_, absent)) {
    const fs::path& path = entry.path();
    if (path.extension() == (is_export_ ? ".json" : "") && is_id(path.stem().string()))
      ids.push_back(path.stem());
  }
  return ids;
}

std::vector<Value> Archive::manifests() const {
  std::vector<Value> manifests;
  for (const std::string& id : ids()) {
    if (!is_export_ && !may_be_a_run(file_of(id))) continue;
    Value record = read(id);
    if (record["data"]["role"] == Value("run") &&
        record["provenance"]["tool"] == Value("ikbench") &&
        record["provenance"]["ended"].is_text()) {
      manifests.push_back(std::move(record));
    }
  }
  std::ranges::sort(manifests, std::greater(), [](const Value& each) {
    return std::tie(each["provenance"]["ended"].text(), each["evidence_id"].text());
  });
  return manifests;
}

void Archive::export_to(const fs::path& folder, const std::vector<std::string>& ids) const {
  const fs::path inner = folder / kExportFolder;
  fs::create_directories(inner);
  const fs::path staged = inner / fmt::format(".partial-{}", ::getpid());
  for (const std::string& id : ids) {
    fs::copy_file(file_of(id), staged, fs::copy_options::overwrite_existing);
    fs::rename(staged, inner / (id + ".json"));
  }
}

}  // namespace ikbench::evidence
