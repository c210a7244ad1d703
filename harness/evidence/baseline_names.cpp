#include "harness/evidence/baseline_names.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/evidence/archive.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"

namespace ikbench::evidence {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNamesFolder = ".baselines";

}  // namespace

std::optional<fs::path> file_for_name(const std::string& name, const fs::path& store) {
  static const Regex allowed(R"(^\w[\w.-]{0,99}$)");
  if (!allowed.is_in(name) || name == "latest" || name.starts_with("ev_")) return std::nullopt;
  return store / kNamesFolder / name;
}

NamedBaseline read_name(const fs::path& file) {
  try {
    const std::string id(trim(fs::is_regular_file(file) ? read_file(file, 100) : ""));
    return {file, is_id(id) ? std::optional(id) : std::nullopt};
  } catch (const std::system_error&) {
    return {file};
  }
}

std::vector<NamedBaseline> named_baselines(const fs::path& store) {
  std::vector<NamedBaseline> names;
  if (!is_there(store / kNamesFolder)) return names;
  for (const fs::directory_entry& entry : fs::directory_iterator(store / kNamesFolder)) {
    if (file_for_name(entry.path().filename(), store)) names.push_back(read_name(entry.path()));
  }
  std::ranges::sort(names, {}, &NamedBaseline::file);
  return names;
}

void write_name(const fs::path& file, const std::string& id) {
  fs::create_directories(file.parent_path());
  const fs::path staged = file.parent_path() / (".partial-" + id);
  const Descriptor out(::open(staged.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
  if (!out) throw_errno("cannot write " + file.string());
  write_all(out.get(), id + "\n", file);
  if (::fsync(out.get()) != 0) throw_errno("cannot write " + file.string());
  fs::rename(staged, file);
}

}  // namespace ikbench::evidence
