#include "harness/runner/shared_code.h"

#include <algorithm>
#include <system_error>

#include "harness/base/digest.h"
#include "harness/base/regex.h"
#include "harness/base/text.h"
#include "harness/os/files.h"

namespace ikbench::runner {
namespace {

namespace fs = std::filesystem;
using Paths = std::set<fs::path>;

constexpr std::size_t kMostWords = 1000;
constexpr std::size_t kMostFolders = 32;

bool is_of_the_system(const fs::path& path) {
  static const Regex system("^/((usr/)?(s?bin|lib|lib64)|dev|proc|sys)(/|$)");
  return system.is_in(path.native());
}

bool is_installed(const fs::path& file) {
  static const Regex packages("/(site|dist)-packages(/|$)");
  return is_of_the_system(file) || packages.is_in(file.native());
}

bool is_package(const fs::path& folder) {
  return is_file(folder / "__init__.py");
}

bool have_equal_content(const fs::path& a, const fs::path& b) {
  if (real_path(a) == real_path(b)) return true;
  try {
    return fs::file_size(a) == fs::file_size(b) && sha256_of_file(a) == sha256_of_file(b);
  } catch (const std::system_error&) {
    return false;
  }
}

/// The folder in which the loader found a library, or Python a module's outermost package.
fs::path search_folder_of(const fs::path& file) {
  fs::path folder = file.parent_path();
  while (folder.has_relative_path() && is_package(folder)) folder = folder.parent_path();
  return folder;
}

/// "libpack.so.1", "pack.codec".
std::string name_of(const fs::path& file, const fs::path& search_folder) {
  fs::path name = file.lexically_relative(search_folder);
  if (name.filename() == "__init__.py") name = name.parent_path();
  if (name.extension() == ".py") name.replace_extension();
  return join(split(name.string(), '/'), ".");
}

/// One variant, as set against the other.
class Side {
 public:
  Side(const CodeOrigin& own, const CodeOrigin& other) {
    const auto is_own = [&](const fs::path& folder) {
      return folder.has_relative_path() &&
             std::ranges::none_of(other.folders,
                                  [&](const fs::path& each) { return lies_in(each, folder); });
    };
    for (fs::path folder : own.folders) {
      if (is_own(folder)) named_.insert(folder);
      for (; is_own(folder); folder = folder.parent_path()) {
        if (!is_package(folder)) roots_.insert(folder);
      }
    }
    for (const std::string& file : own.loaded) loaded_.insert(real_path(file));
  }

  bool loaded(const fs::path& file) const { return loaded_.contains(real_path(file)); }

  bool owns(const fs::path& file) const {
    return !is_installed(file) && std::ranges::any_of(named_, [&](const fs::path& folder) {
      return lies_in(file, folder);
    });
  }

  /// For /a/build/lib/libx.so it looks for libx.so, lib/libx.so and so on, under each root.
  bool passed_over_its_copy(const fs::path& file, const fs::path& search_folder) const {
    for (fs::path above = search_folder; above.has_relative_path(); above = above.parent_path()) {
      const fs::path tail = file.lexically_relative(above);
      for (const fs::path& root : roots_) {
        const fs::path copy = root / tail;
        if (is_file(copy) && !loaded(copy) && !have_equal_content(copy, file)) return true;
      }
    }
    return false;
  }

 private:
  /// The folders that only this variant names.
  Paths named_;
  /// Those and their parents, as far up as they are this variant's alone.
  Paths roots_;
  Paths loaded_;
};

}  // namespace

Paths folders_named(const Json& command, const Json& environment) {
  std::string text = join(as_texts(command, "arguments"), ":");
  for (const auto& [name, value] : members_of(environment)) text += ":" + as_text(value);
  // Whole, for a path with a space, and then in pieces, for --option=path and a shell's script.
  std::vector<std::string> words = split(text, ':');
  std::ranges::replace_if(text, [](char c) { return c == ' ' || c == '=' || c == ';'; }, ':');
  for (std::string& word : split(text, ':')) words.push_back(std::move(word));
  words.resize(std::min(words.size(), kMostWords));

  const fs::path start = as_text(command, "folder");
  Paths folders{real_path(start)};
  for (const std::string& word : words) {
    const fs::path path = start / word;
    // A link counts where it lies, as a virtual environment's python does.
    const fs::path folder = real_path(is_file(path) ? path.parent_path() : path);
    if (!folder.empty() && !is_of_the_system(folder) && folders.size() < kMostFolders)
      folders.insert(folder);
  }
  return folders;
}

std::vector<std::string> find_shared_code(const CodeOrigin& a, const CodeOrigin& b) {
  const Side first(a, b);
  const Side second(b, a);
  std::vector<std::string> names;
  for (const std::string& loaded : a.loaded) {
    // The file's own name stays, since a library is sought by the name of its link.
    const fs::path file = real_path(fs::path(loaded).parent_path()) / fs::path(loaded).filename();
    if (!is_file(loaded) || !second.loaded(file)) continue;
    const fs::path folder = search_folder_of(file);
    const bool is_standard_library = is_file(folder / "os.py");
    const auto is_misled = [&](const Side& side) {
      return side.owns(file) || side.passed_over_its_copy(file, folder);
    };
    if (!is_standard_library && (is_misled(first) || is_misled(second)))
      add_once(names, name_of(file, folder));
  }
  return names;
}

bool loaded_equal_code(const CodeOrigin& a, const CodeOrigin& b) {
  return std::ranges::equal(a.loaded, b.loaded, have_equal_content);
}

}  // namespace ikbench::runner
