// A little-endian length, then JSON from each name to its dtype, shape and span of the data.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/formats/model/tensor_file.h"

namespace ikbench::formats {
namespace {

/// The format's own limit.
constexpr std::uint64_t kLargestHeader = 100'000'000;
/// Bounds the memory that parsing takes. A tensor has about eight.
constexpr std::ptrdiff_t kMostHeaderValues = 5'000'000;
constexpr std::uint64_t kLengthBytes = 8;

std::uint64_t bits_of(const std::string& dtype, const std::string& name) {
  static const std::map<std::string, std::uint64_t> bits{
      {"F4", 4},          {"F6_E2M3", 6},    {"F6_E3M2", 6}, {"BOOL", 8},    {"U8", 8},
      {"I8", 8},          {"F8_E5M2", 8},    {"F8_E4M3", 8}, {"F8_E8M0", 8}, {"U16", 16},
      {"I16", 16},        {"F16", 16},       {"BF16", 16},   {"U32", 32},    {"I32", 32},
      {"F32", 32},        {"U64", 64},       {"I64", 64},    {"F64", 64},    {"C64", 64},
      {"F8_E4M3FNUZ", 8}, {"F8_E5M2FNUZ", 8}};
  const auto found = bits.find(dtype);
  if (found != bits.end()) return found->second;
  throw std::runtime_error(
      fmt::format("{} has the unknown dtype '{}'", mention(name), shorten(dtype, 40)));
}

std::vector<std::uint64_t> counts_in(const Json& entry, const char* key, const std::string& name) {
  const auto is_count = [](const Json& each) {
    return each.is_number_integer() && as_integer(each) >= 0;
  };
  if (!lookup(entry, key).is_array() || !std::ranges::all_of(as_list(entry, key), is_count))
    throw std::runtime_error(fmt::format("{} has no valid `{}`", mention(name), key));
  return list_of(as_list(entry, key), as_integer_of<std::uint64_t>);
}

Tensor tensor_of(const std::string& name, const Json& entry, std::uint64_t start) {
  if (!lookup(entry, "dtype").is_string())
    throw std::runtime_error(mention(name) + " has no `dtype`");
  Tensor tensor{name, as_text(entry, "dtype"), counts_in(entry, "shape", name)};
  const std::vector<std::uint64_t> span = counts_in(entry, "data_offsets", name);
  const std::uint64_t bits = product_of({product_of(tensor.shape), bits_of(tensor.dtype, name)});
  tensor.bytes = bits / 8;
  if (span.size() != 2 || span[1] < span[0] || bits % 8 != 0 || span[1] - span[0] != tensor.bytes) {
    throw std::runtime_error(
        fmt::format("by its shape and dtype {} has {}, which its offsets do not span",
                    mention(name), count_of(tensor.bytes, "byte")));
  }
  tensor.offset = start + span[0];
  return tensor;
}

std::string header_of(const WeightsFile& file) {
  // A header's length can start with "PK" too, so it takes the whole of a ZIP's signature.
  if (file.head(4) == "PK\x03\x04")
    throw std::runtime_error("it is a PyTorch archive; convert it to safetensors");
  std::uint64_t length = 0;
  file.read(0, &length, kLengthBytes);
  if (length > kLargestHeader) {
    throw std::runtime_error(fmt::format(
        "it is neither safetensors nor GGUF: it claims a header of {}, past the limit of 100 MB",
        count_of(length, "byte")));
  }
  if (kLengthBytes + length > file.size())
    throw std::runtime_error("it is truncated, within its header");
  std::string header(length, '\0');
  file.read(kLengthBytes, header.data(), header.size());
  if (std::ranges::count_if(header, [](char c) { return c == ',' || c == '[' || c == '{'; }) >
      kMostHeaderValues)
    throw std::runtime_error("its header is past the limit of 5,000,000 values");
  return header;
}

}  // namespace

TensorFile read_safetensors(const std::filesystem::path& path) {
  const WeightsFile file(path);
  const std::string text = header_of(file);
  const Json header = parse_json(text);
  if (!header.is_object()) throw std::runtime_error("its header is no JSON object");
  TensorFile read{path};
  for (const auto& [name, entry] : as_map(header)) {
    if (name != "__metadata__")
      read.tensors.push_back(tensor_of(name, entry, kLengthBytes + text.size()));
  }
  file.check_places(read.tensors);
  return read;
}

}  // namespace ikbench::formats
