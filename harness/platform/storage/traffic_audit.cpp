#include "harness/platform/storage/traffic_audit.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/quantity.h"
#include "harness/os/system_files.h"
#include "harness/platform/storage/caches.h"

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

std::optional<Traffic> pool_traffic(const Volume& volume) {
  return volume.zfs ? volume.zfs->direct_traffic() : std::nullopt;
}

Traffic operator-(Traffic now, Traffic before) {
  return {now.read - before.read, now.written - before.written};
}

const char* likely_cause(const Volume& volume) {
  if (volume.zfs) {
    return "ZFS uses its cache if the dataset has `direct=disabled` (see `zfs get direct`), or if "
           "another program has mapped the file or just read it";
  }
  return volume.medium == Medium::Overlay
             ? "the overlay may keep its files in memory"
             : "a cache, compression or holes in a file can cause that";
}

void require_arrival(const Volume& volume, const char* done, std::uint64_t claimed,
                     std::uint64_t counted) {
  if (static_cast<double>(counted) >= kLeastShare * static_cast<double>(claimed)) return;
  throw NotADisk(fmt::format("{} were {} in {}, but the kernel counts {} that reached a device, so "
                             "this would not be the speed of a disk",
                             format_bytes(static_cast<double>(claimed)), done, volume.path,
                             format_bytes(static_cast<double>(counted))),
                 likely_cause(volume));
}

}  // namespace

TrafficAudit::TrafficAudit(const Volume& volume)
    : volume_(volume),
      own_before_(own_traffic()),
      device_before_(device_traffic(volume)),
      pool_before_(pool_traffic(volume)) {}

Traffic TrafficAudit::past_the_arc(std::optional<Traffic> own, Traffic claimed) const {
  // The process's count leaves out reads that the ARC served, but has writes that it took. The
  // pool's count has neither, but is of all processes.
  if (const std::optional<Traffic> now = pool_traffic(volume_); now && pool_before_) {
    const Traffic pool = *now - *pool_before_;
    return own ? Traffic{std::min(own->read, pool.read), std::min(own->written, pool.written)}
               : pool;
  }
  if (own && claimed.written == 0) return *own;
  throw NotADisk(
      fmt::format("nothing shows that ZFS's cache (the ARC) was bypassed in {}", volume_.path),
      "run where /proc/spl/kstat/zfs can be read");
}

void TrafficAudit::conclude(Traffic claimed, Result& result,
                            std::optional<std::size_t> request_size) const {
  const auto describe = [](Traffic traffic) {
    return Json{{"read", traffic.read}, {"written", traffic.written}};
  };
  result.effective["bytes_claimed"] = describe(claimed);
  const std::optional<Traffic> now = own_traffic();
  std::optional<Traffic> own;
  if (volume_.is_countable() && now && own_before_) own = *now - *own_before_;
  if (volume_.zfs) own = past_the_arc(own, claimed);
  if (!own) {
    result.effective["bytes_counted"] = nullptr;
    result.limitations.push_back(fmt::format(
        "nothing shows that the bytes reached a disk: {}",
        volume_.is_countable() ? "this kernel keeps no count of them"
                               : "the kernel cannot count them on " + volume_.mount.type));
    return;
  }
  const Traffic counted = *own;
  // ZFS counts whole records, so a few small reads that missed its cache could vouch for the rest.
  const std::uint64_t due =
      volume_.zfs && request_size
          ? claimed.read / *request_size * volume_.zfs->fetched_for(*request_size)
          : claimed.read;
  require_arrival(volume_, due == claimed.read ? "read" : "read as whole records", due,
                  counted.read);
  require_arrival(volume_, "written", claimed.written, counted.written);
  result.effective["bytes_counted"] = describe(counted);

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
