#include "harness/workloads/support/device_kernels.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "harness/base/quantity.h"
#include "harness/platform/memory_budget.h"

namespace ikbench::devices {
namespace {

/// A multiprocessor holds up to eight at once. With several waves of them, the last matters little.
constexpr std::uint64_t kBlocksPerUnit = 32;
/// What a GPU's thread takes at a time in the kernels of bandwidth: four loads of two words.
constexpr std::uint64_t kWordsPerStep = 8;

/// As kernels.cl has it.
struct MismatchCounts {
  std::uint32_t launches = 0;
  std::uint32_t words = 0;
  std::uint32_t threads = 0;
  std::uint32_t unused = 0;
  Mismatch kept[16];
};

std::uint64_t address_of(const Array& array) {
  return reinterpret_cast<std::uint64_t>(array.memory.get());
}

}  // namespace

Kernels::Kernels(platform::Device& device) : device_(device) {
  try {
    device_.load_kernels();
  } catch (const platform::OutOfMemory&) {
    throw;
  } catch (const Skip& absence) {
    throw Inapplicable(absence.what());  // It says nothing against the hardware.
  }
  stream_ = device_.make_stream();
  mismatches_ = allocate(sizeof(MismatchCounts));
  clear_mismatches();
}

Array Kernels::allocate(std::size_t bytes) {
  try {
    if (device_.facts().uses_host_memory()) platform::require_memory(static_cast<double>(bytes));
    return {device_.allocate(bytes), bytes};
  } catch (const Skip& refusal) {
    throw platform::OutOfMemory(
        fmt::format("device {} has no room for {}: {}", device_.facts().index,
                    format_bytes(static_cast<double>(bytes)), refusal.what()));
  }
}

void Kernels::upload(const Array& to, std::size_t offset, const void* from, std::size_t bytes) {
  stream_->enqueue(
      {{&device_, to.memory.get(), offset}, {.memory = const_cast<void*>(from)}, bytes}, {});
  stream_->drain();
}

void Kernels::download(void* to, const Array& from) {
  stream_->enqueue({{.memory = to}, {&device_, from.memory.get()}, from.bytes}, {});
  stream_->drain();
}

Seconds Kernels::time_between_marks() {
  stream_->wait_for_end();
  const Seconds time = stream_->time_since_start_of(*stream_);
  if (time > Seconds(0) && std::isfinite(time.count())) return time;
  throw std::runtime_error("its clock gave the work no duration");
}

std::size_t Kernels::threads_for(std::uint64_t items) const {
  const platform::DeviceFacts& facts = device_.facts();
  const std::uint64_t block =
      facts.attachment == platform::Attachment::Cpu ? 1 : platform::kBlockThreads;
  return block * std::clamp<std::uint64_t>((items + block - 1) / block, 1,
                                           kBlocksPerUnit * facts.compute_units);
}

void Kernels::launch(const char* kernel, std::uint64_t items, std::vector<std::uint64_t> arguments,
                     platform::Marks marks) {
  stream_->launch({kernel, threads_for(items), std::move(arguments)}, marks);
}

void Kernels::read(const Array& from, const Array& sums, platform::Marks marks) {
  launch("read_array", from.words() / kWordsPerStep,
         {address_of(from), from.words(), address_of(sums)}, marks);
}

Array Kernels::make_sums(const Array& from) {
  return allocate(threads_for(from.words() / kWordsPerStep) * sizeof(Word));
}

void Kernels::write(const Array& to, WordPattern pattern, platform::Marks marks) {
  launch("write_array", to.words() / kWordsPerStep,
         {address_of(to), to.words(), pattern.start, pattern.step}, marks);
}

void Kernels::copy(const Array& to, const Array& from, platform::Marks marks) {
  launch("copy_array", to.words() / kWordsPerStep, {address_of(to), address_of(from), to.words()},
         marks);
}

void Kernels::triad(const Array& to, const Array& b, const Array& c, platform::Marks marks) {
  launch("triad", to.words() / kWordsPerStep,
         {address_of(to), address_of(b), address_of(c), to.words()}, marks);
}

void Kernels::fill(const Array& array, WordPattern pattern) {
  launch("fill", array.words(),
         {address_of(array), array.words(), pattern.start, pattern.step, Word{pattern.is_hashed},
          pattern.flip});
}

void Kernels::check_and_invert(const Array& array, WordPattern pattern) {
  ++checks_;
  launch("check_and_invert", array.words(),
         {address_of(array), array.words(), pattern.start, pattern.step, Word{pattern.is_hashed},
          pattern.flip, address_of(mismatches_)});
}

void Kernels::compare_and_spoil(const Array& array, const Array& reference, platform::Marks marks) {
  ++checks_;
  launch("compare_and_spoil", array.words(),
         {address_of(array), address_of(reference), array.words(), address_of(mismatches_)}, marks);
}

void Kernels::clear_mismatches() {
  const MismatchCounts none;
  upload(mismatches_, 0, &none, sizeof none);
  checks_ = 0;
}

Mismatches Kernels::take_mismatches() {
  MismatchCounts counts;
  download(&counts, mismatches_);
  if (counts.launches != checks_) {
    throw std::runtime_error(
        fmt::format("it ran only {} of the {} checks that it was given", counts.launches, checks_));
  }
  if (counts.threads == 0) return {};
  clear_mismatches();
  Mismatches found{counts.words, {std::begin(counts.kept), std::end(counts.kept)}};
  found.some.resize(std::min<std::size_t>(counts.threads, found.some.size()));
  std::ranges::sort(found.some, {}, &Mismatch::index);
  return found;
}

void Kernels::multiply(const Array& product, const Array& a, const Array& b, platform::Shape shape,
                       platform::Marks marks) {
  launch("multiply", shape.m / 8 * (shape.n / 8),
         {address_of(product), address_of(a), address_of(b), shape.m, shape.n, shape.k}, marks);
}

std::uint64_t room_on(platform::Device& device) {
  const std::optional<std::uint64_t> free = device.free_memory();
  if (device.facts().uses_host_memory()) {
    // Such a driver does not count the page cache as free, though the kernel would give it up.
    return std::min(device.facts().memory_bytes.value_or(
                        free.value_or(std::numeric_limits<std::uint64_t>::max())),
                    platform::available_memory().bytes);
  }
  if (!free) throw Skip("the driver does not say how much memory is free");
  return *free;
}

}  // namespace ikbench::devices
