#include "harness/os/system_files.h"

#include <cstdlib>

#include "harness/base/text.h"
#include "harness/os/descriptor.h"
#include "harness/os/files.h"

namespace ikbench {
namespace {

constexpr std::size_t kLargestFile = 1 << 20;
constexpr std::int64_t kLargestId = 1 << 16;

const char* simulated_root() {
  const char* root = std::getenv("IKBENCH_SYSROOT");
  return root != nullptr && *root != '\0' ? root : nullptr;
}

std::optional<std::int64_t> leading_integer(std::string_view text) {
  return parse_number<std::int64_t>(text, false);
}

}  // namespace

std::filesystem::path system_path(const std::filesystem::path& path) {
  if (const char* root = simulated_root()) {
    std::filesystem::path simulated = root / path.relative_path();
    if (is_there(simulated)) return simulated;
  }
  return path;
}

bool system_is_simulated() {
  return simulated_root() != nullptr;
}

std::optional<std::string> read_line(const std::filesystem::path& path) {
  const std::optional<std::string> text = try_read_file(path, kLargestFile);
  return text ? std::optional(std::string(trim(*text))) : std::nullopt;
}

std::optional<std::int64_t> read_integer(const std::filesystem::path& path) {
  return leading_integer(read_line(path).value_or(""));
}

std::vector<int> read_id_list(const std::filesystem::path& path) {
  std::vector<int> ids;
  for (const std::string& range : split(read_line(path).value_or(""), ',')) {
    const std::vector<std::string> ends = split(range, '-');
    const auto first = leading_integer(ends.front());
    const auto last = leading_integer(ends.back());
    if (!first || !last || *last > kLargestId) continue;
    for (auto id = *first; id <= *last; ++id) ids.push_back(static_cast<int>(id));
  }
  return ids;
}

std::optional<std::string> field_of(std::string_view text, std::string_view key) {
  for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const std::string_view rest = text.substr(at + key.size());
    const std::size_t start = rest.find_first_not_of(" \t:=");
    const bool starts_word = at == 0 || text[at - 1] == '\n' || text[at - 1] == ' ';
    if (!starts_word || start == 0 || start == std::string_view::npos) continue;
    return std::string(trim(rest.substr(start, rest.find('\n', start) - start)));
  }
  return std::nullopt;
}

std::optional<std::int64_t> integer_field_of(std::string_view text, std::string_view key) {
  const std::string field = field_of(text, key).value_or("");
  const auto value = leading_integer(field);
  if (!value) return std::nullopt;
  return field.ends_with("kB") ? *value * 1024 : *value;
}

}  // namespace ikbench
