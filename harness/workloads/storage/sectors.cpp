#include "harness/workloads/storage/sectors.h"

#include <xxhash.h>

#include <array>
#include <cstring>

namespace ikbench::storage {
namespace {

constexpr std::size_t kWord = sizeof(std::uint64_t);
constexpr std::size_t kWords = Sectors::kSize / kWord;
constexpr std::size_t kFirstFree = 3;

std::uint64_t load(const std::byte* sector, std::size_t index) {
  std::uint64_t word = 0;
  std::memcpy(&word, sector + index * kWord, kWord);
  return word;
}

void store(std::byte* sector, std::size_t index, std::uint64_t word) {
  std::memcpy(sector + index * kWord, &word, kWord);
}

std::uint64_t checksum_of(const std::byte* sector) {
  std::array<std::uint64_t, kWords - kFirstFree> differences{};
  for (std::size_t i = 0; i < differences.size(); ++i)
    differences[i] = load(sector, kFirstFree + i) ^ load(sector, kFirstFree);
  return XXH3_64bits(differences.data(), sizeof differences);
}

std::uint64_t key_of(std::uint64_t mask, std::uint64_t origin) {
  return scramble(~mask + origin);
}

std::uint64_t tag_of(const std::byte* sector, std::uint64_t key) {
  return scramble(key + load(sector, kFirstFree));
}

}  // namespace

void Sectors::randomise(std::span<std::byte> bytes, Random& random) {
  for (std::size_t at = 0; at < bytes.size(); at += kSize) {
    std::byte* sector = bytes.data() + at;
    for (std::size_t word = kFirstFree; word < kWords; ++word) store(sector, word, random.next());
    store(sector, 2, checksum_of(sector));
  }
}

void Sectors::stamp(std::span<std::byte> bytes, std::uint64_t offset, std::uint32_t writer,
                    std::uint32_t serial) const {
  const std::uint64_t origin = std::uint64_t{writer} << 32 | serial;
  for (std::size_t at = 0; at < bytes.size(); at += kSize) {
    const std::uint64_t mask = mask_at(offset + at);
    const std::uint64_t key = key_of(mask, origin);
    std::byte* sector = bytes.data() + at;
    for (std::size_t word = kFirstFree; word < kWords; ++word)
      store(sector, word, load(sector, word) ^ key);
    store(sector, 0, tag_of(sector, key));
    store(sector, 1, origin ^ mask);
  }
}

std::optional<std::uint64_t> Sectors::find_fault(std::span<const std::byte> bytes,
                                                 std::uint64_t offset,
                                                 std::optional<std::uint32_t> writer) const {
  for (std::size_t at = 0; at < bytes.size(); at += kSize) {
    const std::byte* sector = bytes.data() + at;
    const std::uint64_t mask = mask_at(offset + at);
    const std::uint64_t origin = load(sector, 1) ^ mask;
    if (load(sector, 0) != tag_of(sector, key_of(mask, origin)) ||
        load(sector, 2) != checksum_of(sector) || (writer && origin >> 32 != *writer)) {
      return offset + at;
    }
  }
  return std::nullopt;
}

}  // namespace ikbench::storage
