#pragma once

// Reading records back. Each is checked against its id, so that nothing edited is built upon.

#include <ikbench/json.h>
#include <ikbench/result.h>

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ikbench::evidence {

struct Inspection {
  /// Null unless the file is JSON.
  Json record;
  /// Why it cannot be trusted, to follow the file's name: "has been edited: …". Empty if it can.
  std::string fault;
};

/// If the file's name or its folder's is an id, the record must have that one.
Inspection inspect_record(const std::filesystem::path& file);
/// Throws Mistake if it has a fault.
Json read_record(const std::filesystem::path& file);

/// A store, which holds `<id>/evidence.json`, or a folder that --export wrote, which holds
/// `evidence/<id>.json`. In both, artifacts are in a folder named for the id.
class Archive {
 public:
  explicit Archive(std::filesystem::path folder);
  /// The one that holds the record's file.
  static Archive around(const std::filesystem::path& file);

  /// It may not exist. Throws Mistake if `id` is none.
  std::filesystem::path file_of(const std::string& id) const;
  /// These throw Mistake if anything is missing or edited.
  Json read(const std::string& id) const;
  std::vector<Artifact> artifacts_of(const Json& record) const;

  /// Sorted. `prefix` includes "ev_".
  std::vector<std::string> ids(std::string_view prefix = "") const;
  /// These go in no order, and hold no names. An export may give an id twice. The second throws
  /// std::system_error.
  void for_each_id(const std::function<void(std::string_view)>& visit) const;
  void for_each_file(const std::function<void(const std::filesystem::path&)>& visit) const;

  /// Copies records and their artifacts as they are. Throws std::system_error if it cannot write.
  void export_to(const std::filesystem::path& folder, const std::vector<std::string>& ids) const;

  const std::filesystem::path& folder() const { return folder_; }
  bool is_export() const { return is_export_; }
  bool is_empty() const;

 private:
  std::filesystem::path folder_;
  bool is_export_ = false;
};

/// "ev_" and 64 hex digits.
bool is_id(std::string_view text);
/// Enough of one for a listing.
std::string short_id(const std::string& id);
/// Every id that stands anywhere in the text.
std::vector<std::string> ids_in(std::string_view text);

}  // namespace ikbench::evidence
