#include "harness/platform/mapping.h"

#include <ikbench/interface.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "harness/base/quantity.h"
#include "harness/os/system_files.h"

namespace ikbench::platform {
namespace {

constexpr std::size_t kHugePage = 2 << 20;

std::size_t round_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit * unit;
}

bool bind_to_node(void* start, std::size_t length, int node) {
  constexpr std::size_t kBits = 8 * sizeof(unsigned long);
  const auto id = static_cast<std::size_t>(node);
  // One spare word, since the kernel reads one bit fewer than it is told.
  std::vector<unsigned long> mask(id / kBits + 2);
  mask[id / kBits] = 1UL << (id % kBits);
  return ::syscall(SYS_mbind, start, length, MPOL_BIND, mask.data(), mask.size() * kBits, 0) == 0;
}

}  // namespace

Mapping::Mapping(std::size_t size, Options options) : size_(size) {
  const bool huge = options.huge_pages && size >= kLeastHugeSize;
  const std::size_t alignment = huge ? kHugePage : static_cast<std::size_t>(::getpagesize());
  reserved_ = round_up(size, alignment) + alignment;
  base_ = ::mmap(nullptr, reserved_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base_ == MAP_FAILED) {
    const std::string cause = std::strerror(errno);
    throw Skip("cannot map " + format_bytes(static_cast<double>(size)) + " of memory: " + cause);
  }
  const auto address = reinterpret_cast<std::uintptr_t>(base_);
  data_ = static_cast<std::byte*>(base_) + (round_up(address, alignment) - address);
  // A refusal is harmless: huge_page_bytes() tells what was granted.
  ::madvise(base_, reserved_, huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  if (options.node) bound_ = bind_to_node(base_, reserved_, *options.node);
}

Mapping::Mapping(Mapping&& other) noexcept
    : base_(std::exchange(other.base_, nullptr)),
      reserved_(other.reserved_),
      data_(other.data_),
      size_(other.size_),
      bound_(other.bound_) {}

Mapping::~Mapping() {
  if (base_ != nullptr) ::munmap(base_, reserved_);
}

std::optional<std::uint64_t> huge_page_bytes() {
  return integer_field_of(read_line("/proc/self/smaps_rollup").value_or(""), "AnonHugePages");
}

}  // namespace ikbench::platform
