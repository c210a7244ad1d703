#pragma once

// `<runs>/.baselines/NAME` holds the id of the record that lists a named baseline's runs.

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace ikbench::evidence {

struct NamedBaseline {
  std::filesystem::path file;
  /// Absent if the file cannot be read or holds none.
  std::optional<std::string> id;
};

/// Nothing if that cannot be a name. The file may not exist.
std::optional<std::filesystem::path> file_for_name(const std::string& name,
                                                   const std::filesystem::path& store);
NamedBaseline read_name(const std::filesystem::path& file);
/// In the order of their names.
std::vector<NamedBaseline> named_baselines(const std::filesystem::path& store);

/// Makes or moves the name in one step. Throws std::system_error.
void write_name(const std::filesystem::path& file, const std::string& id);

}  // namespace ikbench::evidence
