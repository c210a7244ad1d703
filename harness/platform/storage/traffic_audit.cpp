#include "harness/platform/storage/traffic_audit.h"

#include <fmt/format.h>

#include <stdexcept>

#include "harness/platform/system_files.h"

namespace ikbench::platform {
namespace {

/// The count is exact, but a file's last bytes may be kept with its metadata.
constexpr double kLeastShare = 0.99;
/// Leaves room for the file system's own journal.
constexpr double kMostShareAlone = 1.1;
constexpr double kTooLittleToMatter = 16 << 20;

std::optional<Traffic> own_traffic() {
  const std::string text = read_line(system_path("/proc/self/io")).value_or("");
  const auto read = integer_field_of(text, "read_bytes");
  const auto written = integer_field_of(text, "write_bytes");
  if (!read || !written) return std::nullopt;
  return Traffic{static_cast<std::uint64_t>(*read), static_cast<std::uint64_t>(*written)};
}

std::optional<std::uint64_t> device_traffic(const Volume& volume) {
  return volume.device ? volume.device->bytes_moved() : std::nullopt;
}

/// Other file systems count nothing, or count what their own caches serve.
bool is_countable(const Volume& volume) {
  return volume.device || volume.mount.type == "overlay";
}

void require_arrival(const Volume& volume, const char* done, std::uint64_t claimed,
                     std::uint64_t counted) {
  if (static_cast<double>(counted) >= kLeastShare * static_cast<double>(claimed)) return;
  throw std::runtime_error(fmt::format(
      "{} were {}, but the kernel counts {} that reached a device, so this would not be the speed "
      "of a disk; {}",
      format_bytes(static_cast<double>(claimed)), done, format_bytes(static_cast<double>(counted)),
      volume.medium == Medium::Overlay ? "the overlay may keep its files in memory"
                                       : "a cache, compression or holes in a file can cause that"));
}

}  // namespace

TrafficAudit::TrafficAudit(const Volume& volume)
    : volume_(volume), own_before_(own_traffic()), device_before_(device_traffic(volume)) {}

void TrafficAudit::conclude(Traffic claimed, Result& result) const {
  const auto describe = [](Traffic traffic) {
    return Value::Map{{"read", traffic.read}, {"written", traffic.written}};
  };
  result.effective.set("bytes_claimed", describe(claimed));
  const std::optional<Traffic> own = own_traffic();
  if (!is_countable(volume_) || !own || !own_before_) {
    result.effective.set("bytes_counted", nullptr);
    result.limitations.push_back(fmt::format(
        "nothing shows that the bytes reached a disk: {}",
        is_countable(volume_) ? "this kernel keeps no count of them"
                              : "the kernel cannot count them on " + volume_.mount.type));
    return;
  }
  const Traffic counted{own->read - own_before_->read, own->written - own_before_->written};
  require_arrival(volume_, "read", claimed.read, counted.read);
  require_arrival(volume_, "written", claimed.written, counted.written);
  result.effective.set("bytes_counted", describe(counted));

  const std::optional<std::uint64_t> device = device_traffic(volume_);
  if (!device || !device_before_ || *device < *device_before_) return;
  const auto all = static_cast<double>(*device - *device_before_);
  const auto ours = static_cast<double>(counted.read + counted.written);
  if (all > kMostShareAlone * ours + kTooLittleToMatter) {
    result.findings.push_back(fmt::format("{} also moved {} for others, beside our {}",
                                          volume_.device->name, format_bytes(all - ours),
                                          format_bytes(ours)));
  }
}

}  // namespace ikbench::platform
