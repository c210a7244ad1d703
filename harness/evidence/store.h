#pragma once

#include <ikbench/json.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/evidence/envelope.h"
#include "harness/evidence/record.h"
#include "harness/evidence/redactor.h"
#include "harness/evidence/staging.h"

namespace ikbench::evidence {

/// `given`, else the folder that the environment names, else ./runs.
std::filesystem::path runs_folder(const std::optional<std::string>& given);

/// Adds records to a folder of them, each whole or not at all.
class Store {
 public:
  /// Makes the folder, shows that it can be written to, and clears away what killed runs left half
  /// written. Throws std::runtime_error.
  Store(std::filesystem::path folder, const Provenance& provenance, Redactor redactor);

  struct Sealed {
    Json record;
    std::vector<Artifact> artifacts;
    std::string json;  ///< The record as it is stored.

    const std::string& id() const { return as_text(record, "evidence_id"); }
  };
  /// Redacts the draft and gives it its envelope and id, without touching the disk. Throws
  /// std::invalid_argument if the format does not allow it or it is past a limit.
  Sealed seal(Draft draft) const;

  /// Throws std::runtime_error, and leaves nothing of the record behind.
  void write(const Sealed& sealed);

  /// Absolute.
  const std::filesystem::path& folder() const { return folder_; }
  const Redactor& redactor() const { return redactor_; }

 private:
  std::filesystem::path folder_;
  Maker maker_;
  Redactor redactor_;
  StagingArea staging_;
};

}  // namespace ikbench::evidence
