#pragma once

#include <ikbench/json.h>

#include <filesystem>
#include <optional>
#include <string>

namespace ikbench::evidence {

/// The folder that the artifacts' paths in a record's file start from.
std::filesystem::path artifact_folder(const std::filesystem::path& file, const std::string& id);

/// How a file departs from its `row` of a record: "the artifact 'a.log' is missing". It opens
/// nothing outside `folder`, by `..` or through a link.
std::optional<std::string> find_artifact_fault(const std::filesystem::path& folder,
                                               const Json& row);

}  // namespace ikbench::evidence
