#include "harness/evidence/store.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/quantity.h"
#include "harness/os/descriptor.h"

namespace ikbench::evidence {
namespace {

std::filesystem::path made_absolute(std::filesystem::path folder) {
  if (folder.empty()) throw std::runtime_error("the name of the folder for records is empty");
  return folder.is_absolute() ? std::move(folder) : std::filesystem::absolute(folder);
}

}  // namespace

std::filesystem::path runs_folder(const std::optional<std::string>& given) {
  if (given) return *given;
  for (const char* variable : {"IKBENCH_RUNS_DIR", "INFERENCEKIT_RUNS_DIR", "INFERKIT_RUNS_DIR"}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && folder[0] != '\0') return folder;
  }
  return "runs";
}

Store::Store(std::filesystem::path folder, const Provenance& provenance, Redactor redactor)
    : folder_(made_absolute(std::move(folder))),
      maker_(provenance),
      redactor_(std::move(redactor)),
      staging_(folder_) {
  staging_.sweep();
  if (::access(folder_.c_str(), W_OK) != 0) throw_errno("cannot write in " + folder_.string());
  StagedFolder(staging_).add("trial", "A full disk takes folders, but not this.\n");
}

Store::Sealed Store::seal(Draft draft) const {
  Json record = make_record(draft, maker_, redactor_);
  std::string json = indented_json(record);
  if (json.size() > kLargestRecord) {
    throw std::invalid_argument(fmt::format("a record of {} is past the limit of {}",
                                            format_bytes(static_cast<double>(json.size())),
                                            format_bytes(kLargestRecord)));
  }
  return {std::move(record), std::move(draft.artifacts), std::move(json)};
}

void Store::write(const Sealed& sealed) {
  StagedFolder staged(staging_);
  for (const Artifact& artifact : sealed.artifacts)
    staged.add(artifact.name, artifact.content, artifact.file.get());
  staged.add(kRecordFile, sealed.json);

  const std::filesystem::path destination = folder_ / sealed.id();
  // The same id means the same record, unless the one that is there has been edited.
  if (!staged.publish(destination) &&
      read_file(destination / kRecordFile, kLargestRecord) != sealed.json) {
    throw std::runtime_error(destination.string() + " already holds a different record");
  }
}

}  // namespace ikbench::evidence
