#pragma once

// The kernels of platform/kernels/kernels.cl, with types.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/platform/device/blas.h"
#include "harness/platform/device/device.h"

namespace ikbench::devices {

using Word = std::uint64_t;

/// In a device's memory.
struct Array {
  platform::Handle memory;
  std::size_t bytes = 0;

  std::uint64_t words() const { return bytes / sizeof(Word); }
};

/// Word i is start + i × step, perhaps hashed, and then with the bits of `flip` inverted.
struct WordPattern {
  Word start = 0;
  Word step = 0;
  bool is_hashed = false;
  Word flip = 0;

  WordPattern inverted() const { return {start, step, is_hashed, ~flip}; }
  /// The same run of words, for an array that begins at word `first` of it.
  WordPattern from(std::uint64_t first) const {
    return {start + first * step, step, is_hashed, flip};
  }
};

struct Mismatch {
  std::uint64_t index = 0;
  Word expected = 0;
  Word found = 0;
};

struct Mismatches {
  std::uint64_t words = 0;
  /// Up to 16 of them, by index.
  std::vector<Mismatch> some;
};

/// One stream on one device. Nothing waits, unless it gives a result.
class Kernels {
 public:
  /// Throws Inapplicable if nothing here can compile them.
  explicit Kernels(platform::Device& device);

  platform::Device& device() const { return device_; }
  platform::Stream& stream() const { return *stream_; }

  /// Throws OutOfMemory, also if the host's memory is the device's and has no room.
  Array allocate(std::size_t bytes);
  /// These two wait.
  void upload(const Array& to, std::size_t offset, const void* from, std::size_t bytes);
  void download(void* to, const Array& from);
  /// Waits for the end mark. Throws unless the device's clock shows some time since the start mark.
  Seconds time_between_marks();

  // The arrays of these four have a multiple of 256 bytes.

  /// Leaves `sums`, which make_sums() gave for that array, adding up to the sum of its words.
  void read(const Array& from, const Array& sums, platform::Marks marks);
  Array make_sums(const Array& from);
  /// The pattern is neither hashed nor flipped.
  void write(const Array& to, WordPattern pattern, platform::Marks marks);
  void copy(const Array& to, const Array& from, platform::Marks marks);
  /// b + 3c.
  void triad(const Array& to, const Array& b, const Array& c, platform::Marks marks);

  void fill(const Array& array, WordPattern pattern);
  /// These two count wrong words, up to 2³² of them between calls of take_mismatches().
  void check_and_invert(const Array& array, WordPattern pattern);
  void compare_and_spoil(const Array& array, const Array& reference, platform::Marks marks);
  /// What they have found since the last call. Throws if one of them did not run.
  Mismatches take_mismatches();

  /// In fp32. `a` and the product are stored by columns, and `b` by rows.
  void multiply(const Array& product, const Array& a, const Array& b, platform::Shape shape,
                platform::Marks marks);

 private:
  std::size_t threads_for(std::uint64_t items) const;
  void launch(const char* kernel, std::uint64_t items, std::vector<std::uint64_t> arguments,
              platform::Marks marks = {});
  void clear_mismatches();

  platform::Device& device_;
  Array mismatches_;
  std::uint32_t checks_ = 0;
  std::unique_ptr<platform::Stream> stream_;
};

/// What a case may plan to allocate: the device's free memory, within the host's if it uses that.
std::uint64_t room_on(platform::Device& device);

}  // namespace ikbench::devices
