#include "harness/platform/storage/mount.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>
#include <sstream>

#include "harness/base/text.h"
#include "harness/os/descriptor.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

/// A Kubernetes node has tens of thousands of mounts.
constexpr std::size_t kLargestTable = 64 << 20;

/// The kernel writes a space, a tab, a newline and a backslash in octal, as in "\040".
std::string unescape(std::string_view field) {
  std::string text;
  for (std::size_t i = 0; i < field.size(); ++i) {
    const std::string_view digits = field.substr(i + 1, 3);
    if (field[i] == '\\' && digits.size() == 3 && std::ranges::all_of(digits, is_digit)) {
      text += static_cast<char>((digits[0] - '0') * 64 + (digits[1] - '0') * 8 + (digits[2] - '0'));
      i += 3;
    } else {
      text += field[i];
    }
  }
  return text;
}

std::optional<Mount> parse_mount(const std::string& line) {
  const std::vector<std::string> fields = split(line, ' ');
  // Any number of optional fields lie before the dash.
  const auto dash = std::ranges::find(fields, "-");
  if (dash - fields.begin() < 6 || fields.end() - dash < 3) return std::nullopt;
  Mount mount{.root = unescape(fields[3]),
              .point = unescape(fields[4]),
              .type = unescape(dash[1]),
              .source = unescape(dash[2])};
  int parent = 0;
  unsigned high = 0;
  unsigned low = 0;
  char colon = 0;
  if (!(std::istringstream(line) >> mount.id >> parent >> high >> colon >> low))
    return std::nullopt;
  mount.device = makedev(high, low);
  return mount;
}

}  // namespace

std::vector<Mount> parse_mounts(std::string_view mountinfo) {
  std::vector<Mount> mounts;
  for (const std::string& line : split(mountinfo, '\n')) {
    if (auto mount = parse_mount(line)) mounts.push_back(std::move(*mount));
  }
  return mounts;
}

std::optional<Mount> mount_of(int fd) {
  const std::vector<Mount> mounts =
      parse_mounts(read_file(system_path("/proc/self/mountinfo"), kLargestTable));
  // The id is exact, where matching paths would be fooled by a mount that hides another.
  const auto id =
      integer_field_of(read_line(fmt::format("/proc/self/fdinfo/{}", fd)).value_or(""), "mnt_id");
  struct stat status{};
  if (::fstat(fd, &status) != 0) throw_errno("cannot examine a file");
  const auto found = std::ranges::find_if(mounts, [&](const Mount& mount) {
    return id ? mount.id == *id : mount.device == status.st_dev;
  });
  if (found == mounts.end()) return std::nullopt;
  return *found;
}

}  // namespace ikbench::platform
