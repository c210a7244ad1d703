#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

namespace ikbench::platform {

/// Page-aligned anonymous memory that nothing has touched yet.
class Mapping {
 public:
  /// A smaller mapping never gets huge pages.
  static constexpr std::size_t kLeastHugeSize = 1 << 20;

  struct Options {
    /// Asks for transparent huge pages, or forbids them.
    bool huge_pages = true;
    /// Binds the pages to a NUMA node. Without one they land where they are first touched.
    std::optional<int> node;
  };

  /// Throws Skip if the system has no room.
  Mapping(std::size_t size, Options options);
  Mapping(Mapping&& other) noexcept;
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping();

  std::byte* data() const { return data_; }
  std::size_t size() const { return size_; }
  /// False if a node was asked for and the system refused, as containers often do.
  bool bound() const { return bound_; }

 private:
  void* base_ = nullptr;
  std::size_t reserved_ = 0;
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  bool bound_ = true;
};

/// How much of this process's memory is on transparent huge pages.
std::optional<std::uint64_t> huge_page_bytes();

}  // namespace ikbench::platform
