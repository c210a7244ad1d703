#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "harness/core/value.h"
#include "harness/evidence/record.h"
#include "harness/evidence/redactor.h"

namespace ikbench::evidence {

/// `given`, else the folder that the environment names, else ./runs.
std::filesystem::path runs_folder(const std::optional<std::string>& given);

/// Adds records to a folder of them, each whole or not at all.
class Store {
 public:
  /// Makes the folder, and shows that it can be written to. Throws std::runtime_error.
  Store(std::filesystem::path folder, const Provenance& provenance, Redactor redactor);

  /// Redacts the draft and gives it its envelope and id, without touching the disk. Throws
  /// std::invalid_argument if the format does not allow it or it is past a limit.
  struct Sealed {
    Value record;
    std::vector<Artifact> artifacts;
  };
  Sealed seal(Draft draft) const;

  /// Throws std::runtime_error, and leaves nothing of the record behind.
  void write(const Sealed& sealed);
};

}  // namespace ikbench::evidence
