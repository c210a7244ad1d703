#pragma once

#include <filesystem>
#include <string>

#include "harness/evidence/archive.h"

namespace ikbench::evidence {

/// What a listing shows of a record, or picks it by. What it lacks is empty.
struct Entry {
  std::string id;
  /// As records spell a time. For one with a fault, no earlier than its file's last change. For one
  /// that a fast clock dated well after its file was made, the file's time.
  std::string ended;
  std::string kind;
  std::string tool;
  std::string role;
  /// A case's status, or a run's verdict.
  std::string status;
  std::string case_id;
  std::string gpu;
  std::string model;
  std::string summary;
  /// The id of its run's plan, which every record of the run but the environment shares.
  std::string plan;
  /// For a run: the command that made it.
  std::string command;
  /// For a plan: its suites, and its labels as NAME=value, each between line breaks.
  std::string suites;
  std::string labels;
  /// As an Inspection has it.
  std::string fault;

  /// The value of the label `node`.
  std::string node() const;
};

Entry entry_for(const std::string& id, const std::filesystem::path& file,
                const Inspection& inspection);
Entry read_entry(const std::string& id, const std::filesystem::path& file);

}  // namespace ikbench::evidence
