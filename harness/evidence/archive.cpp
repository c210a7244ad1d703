#include "harness/evidence/archive.h"

#include <dirent.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include <fcntl.h>
#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/base/text.h"
#include "harness/evidence/artifacts.h"
#include "harness/evidence/envelope.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"
#include "harness/os/long_file.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExportFolder = "evidence";
constexpr std::string_view kExportEnding = ".json";
constexpr std::size_t kIdLength = 67;
constexpr const char* kRestore = "restore the original, or measure again";

/// Gives each entry that is named for an id, until `visit` gives false. False, with errno set, if
/// the folder cannot be read. std::filesystem takes three times as long over a large store.
template <typename Visit>
bool for_each_entry(const fs::path& folder, const Visit& visit) {
  const std::unique_ptr<DIR, int (*)(DIR*)> entries(::opendir(folder.c_str()), ::closedir);
  if (!entries) return false;
  while (true) {
    errno = 0;
    const dirent* entry = ::readdir(entries.get());
    if (entry == nullptr) return errno == 0;
    std::string_view name = entry->d_name;
    const bool is_exported = name.ends_with(kExportEnding);
    if (is_exported) name.remove_suffix(kExportEnding.size());
    if (is_id(name) && !visit(name, is_exported)) return true;
  }
}

bool holds_records(const fs::path& folder) {
  bool found = false;
  for_each_entry(folder, [&](std::string_view, bool) {
    found = true;
    return false;
  });
  return found;
}

fs::path exported_file(const fs::path& folder, std::string_view id) {
  return folder / std::string(id).append(kExportEnding);
}

std::string content_of(const fs::path& file) {
  struct stat status{};
  if (::stat(file.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) throw std::runtime_error("there is no such file");
    throw std::system_error(errno, std::generic_category());
  }
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it is not a plain file");
  if (std::cmp_less_equal(status.st_size, kLargestRecord)) {
    std::string json = read_file(file, kLargestRecord);
    if (json.size() <= kLargestRecord) return json;
  }
  throw std::runtime_error("it is past the limit of 64 MiB");
}

std::string id_of_content(const Json& record) {
  return "ev_" + sha256_of(canonical_json(record, "evidence_id"));
}

/// Never leaves a part of the file under its own name.
void place_copy(const fs::path& from, const fs::path& to) {
  fs::create_directories(to.parent_path());
  const fs::path staged = to.parent_path() / fmt::format(".partial-{}", ::getpid());
  try {
    fs::copy_file(from, staged, fs::copy_options::overwrite_existing);
    fs::rename(staged, to);
  } catch (const std::system_error&) {
    ::unlink(staged.c_str());
    throw;
  }
}

}  // namespace

bool is_id(std::string_view text) {
  if (text.size() != kIdLength || !text.starts_with("ev_")) return false;
  // A branch on each of a hash's digits is mispredicted, which slows the listing of a large store.
  unsigned strays = 0;
  for (const char c : text.substr(3))
    strays += static_cast<unsigned>(!is_digit(c)) *
              static_cast<unsigned>(static_cast<unsigned char>(c - 'a') > 5);
  return strays == 0;
}

std::string short_id(const std::string& id) {
  return id.substr(0, 15);
}

std::vector<std::string> ids_in(std::string_view text) {
  std::vector<std::string> ids;
  for (std::size_t at = text.find("ev_"); at != text.npos; at = text.find("ev_", at + 1)) {
    if (is_id(text.substr(at, kIdLength))) ids.emplace_back(text.substr(at, kIdLength));
  }
  return ids;
}

Inspection inspect_record(const fs::path& file) {
  Inspection found;
  try {
    found.record = parse_json(content_of(file));
  } catch (const std::system_error& error) {
    return {{}, "cannot be read: " + error.code().message()};
  } catch (const std::runtime_error& error) {
    return {{}, fmt::format("cannot be read: {}", error.what())};
  } catch (const std::bad_alloc&) {
    return {{}, "cannot be read: there is too little memory"};
  }
  const Json claimed = lookup(found.record, "evidence_id");
  const std::string place =
      file.filename() == kRecordFile ? file.parent_path().filename() : file.stem();
  if (!claimed.is_string()) {
    found.fault = "is JSON, but no evidence record";
  } else if (id_of_content(found.record) != as_text(claimed)) {
    found.fault = "has been edited: its content does not match its id";
  } else if (is_id(place) && place != as_text(claimed)) {
    found.fault = "has been edited: it holds another record";
  }
  return found;
}

Json read_record(const fs::path& file) {
  Inspection found = inspect_record(file);
  if (found.fault.empty()) return std::move(found.record);
  const bool is_other_json =
      !found.record.is_null() && lookup(found.record, "evidence_id").is_null();
  throw Mistake(fmt::format("{} {}", file.string(), found.fault),
                is_other_json ? "give a run's id, or a folder that --export wrote" : kRestore);
}

Archive::Archive(fs::path folder) : folder_(std::move(folder)) {
  if (!holds_records(folder_) && holds_records(folder_ / kExportFolder)) folder_ /= kExportFolder;
  for_each_entry(folder_, [&](std::string_view id, bool /*is_exported*/) {
    is_export_ = is_there(exported_file(folder_, id));
    return false;
  });
}

Archive Archive::around(const fs::path& file) {
  const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  return Archive(file.filename() == kRecordFile ? folder.parent_path() : folder);
}

bool Archive::is_empty() const {
  return !holds_records(folder_);
}

fs::path Archive::file_of(const std::string& id) const {
  if (!is_id(id)) throw Mistake("a record cites something that is no id", "measure again");
  fs::path usual = folder_ / id / kRecordFile;
  fs::path other = exported_file(folder_, id);
  if (is_export_) usual.swap(other);
  return !is_there(usual) && is_there(other) ? other : usual;
}

Json Archive::read(const std::string& id) const {
  return read_record(file_of(id));
}

std::vector<Artifact> Archive::artifacts_of(const Json& record) const {
  const fs::path folder = folder_ / as_text(record, "evidence_id");
  std::vector<Artifact> artifacts;
  for (const Json& row : as_list(record, "artifacts")) {
    const std::string& name = as_text(row, "path");
    if (const auto fault = find_artifact_fault(folder, row))
      throw Mistake(fmt::format("in {}, {}", folder.string(), *fault), kRestore);
    const Descriptor file(::open((folder / name).c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) throw_errno("cannot read " + (folder / name).string());
    artifacts.push_back({.name = name, .file = as_stream(file)});
  }
  return artifacts;
}

void Archive::for_each_id(const std::function<void(std::string_view)>& visit) const {
  for_each_entry(folder_, [&](std::string_view id, bool /*is_exported*/) {
    visit(id);
    return true;
  });
}

std::vector<std::string> Archive::ids(std::string_view prefix) const {
  std::vector<std::string> ids;
  for_each_id([&](std::string_view id) {
    if (id.starts_with(prefix)) ids.emplace_back(id);
  });
  std::ranges::sort(ids);
  ids.erase(std::ranges::unique(ids).begin(), ids.end());
  return ids;
}

void Archive::for_each_file(const std::function<void(const fs::path&)>& visit) const {
  const bool whole = for_each_entry(folder_, [&](std::string_view id, bool is_exported) {
    const fs::path file = is_exported ? exported_file(folder_, id) : folder_ / id / kRecordFile;
    // An exported record's folder holds only its artifacts.
    if (!is_there(exported_file(folder_, id)) || is_there(file)) visit(file);
    return true;
  });
  if (!whole) throw_errno("cannot read " + folder_.string());
}

void Archive::export_to(const fs::path& folder, const std::vector<std::string>& ids) const {
  const fs::path inner = folder / kExportFolder;
  fs::create_directories(inner);
  for (const std::string& id : ids) {
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_ / id)) {
      const fs::path name = entry.path().filename();
      if (name != kRecordFile) place_copy(entry.path(), inner / id / name);
    }
    place_copy(file_of(id), exported_file(inner, id));
  }
}

}  // namespace ikbench::evidence
