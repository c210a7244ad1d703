// GGUF 2 and 3: counts, then typed keys, then each tensor's shape, type and offset. The numbers
// are those of ggml's specification.

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "harness/base/text.h"
#include "harness/formats/model/tensor_file.h"

namespace ikbench::formats {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kLargestGgufHeader = 1 << 30;
constexpr std::uint64_t kMostKeys = 4096;
constexpr std::uint64_t kLongestText = 4096;
constexpr std::uint64_t kLongestName = 256;
/// One value for each layer is the most that we use.
constexpr std::uint64_t kLongestList = 1024;
constexpr std::uint32_t kMostDimensions = 4;

enum ValueType : std::uint8_t { U8, I8, U16, I16, U32, I32, F32, Bool, Text, List, U64, I64, F64 };

struct BlockType {
  std::uint32_t id;
  const char* name;
  std::uint64_t elements;
  std::uint64_t bytes;
};

constexpr BlockType kTypes[] = {
    {0, "F32", 1, 4},         {1, "F16", 1, 2},         {2, "Q4_0", 32, 18},
    {3, "Q4_1", 32, 20},      {6, "Q5_0", 32, 22},      {7, "Q5_1", 32, 24},
    {8, "Q8_0", 32, 34},      {10, "Q2_K", 256, 84},    {11, "Q3_K", 256, 110},
    {12, "Q4_K", 256, 144},   {13, "Q5_K", 256, 176},   {14, "Q6_K", 256, 210},
    {15, "Q8_K", 256, 292},   {16, "IQ2_XXS", 256, 66}, {17, "IQ2_XS", 256, 74},
    {18, "IQ3_XXS", 256, 98}, {19, "IQ1_S", 256, 50},   {20, "IQ4_NL", 32, 18},
    {21, "IQ3_S", 256, 110},  {22, "IQ2_S", 256, 82},   {23, "IQ4_XS", 256, 136},
    {24, "I8", 1, 1},         {25, "I16", 1, 2},        {26, "I32", 1, 4},
    {27, "I64", 1, 8},        {28, "F64", 1, 8},        {29, "IQ1_M", 256, 56},
    {30, "BF16", 1, 2},       {34, "TQ1_0", 256, 54},   {35, "TQ2_0", 256, 66},
    {39, "MXFP4", 32, 17},    {40, "NVFP4", 64, 36},    {41, "Q1_0", 128, 18},
    {42, "Q2_0", 64, 18}};

class Cursor {
 public:
  explicit Cursor(const WeightsFile& file) : file_(file) {}

  std::uint64_t position() const { return position_; }

  void skip(std::uint64_t count) {
    if (count > file_.size() - position_)
      throw std::runtime_error("it is truncated, or its header claims more than the file holds");
    position_ += count;
    if (position_ > kLargestGgufHeader)
      throw std::runtime_error("its header is past the limit of 1 GiB");
  }

  /// At most kLongestText. Valid until the next call.
  std::string_view take(std::uint64_t count) {
    constexpr std::uint64_t kBuffer = 1 << 18;
    const std::uint64_t start = position_;
    skip(count);
    if (position_ > buffer_start_ + buffer_.size()) {
      buffer_start_ = start;
      buffer_.resize(std::min(kBuffer, file_.size() - start));
      file_.read(start, buffer_.data(), buffer_.size());
    }
    return std::string_view(buffer_).substr(start - buffer_start_, count);
  }

  template <typename T>
  T number() {
    T value{};
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  std::string text(std::uint64_t longest) {
    const auto length = number<std::uint64_t>();
    const std::string kept(take(std::min(length, longest)));
    skip(length - kept.size());
    return repair_utf8(kept);
  }

  Json value(std::uint32_t type) {
    switch (type) {
      case U8: return number<std::uint8_t>();
      case I8: return number<std::int8_t>();
      case U16: return number<std::uint16_t>();
      case I16: return number<std::int16_t>();
      case U32: return number<std::uint32_t>();
      case I32: return number<std::int32_t>();
      case U64: return number<std::uint64_t>();
      case I64: return number<std::int64_t>();
      case F32: return static_cast<double>(number<float>());
      case F64: return number<double>();
      case Bool: return number<std::uint8_t>() != 0;
      case Text: return text(kLongestText);
      case List: return list();
      default:
        throw std::runtime_error(fmt::format("its header has a value of unknown type {}", type));
    }
  }

 private:
  Json list() {
    const auto type = number<std::uint32_t>();
    const auto length = number<std::uint64_t>();
    if (type == List) throw std::runtime_error("its header has a list of lists");
    if (length > file_.size() - position_) skip(length);
    const bool keeps = type != Text && length <= kLongestList;
    Json::array_t items;
    for (std::uint64_t i = 0; i < length; ++i) {
      if (type == Text) {
        skip(number<std::uint64_t>());
      } else if (Json item = value(type); keeps) {
        items.push_back(std::move(item));
      }
    }
    return keeps ? Json(std::move(items)) : Json();
  }

  const WeightsFile& file_;
  std::uint64_t position_ = 0;
  std::string buffer_;
  std::uint64_t buffer_start_ = 0;
};

void check_version(Cursor& cursor) {
  if (cursor.take(4) != "GGUF") throw std::runtime_error("it does not start as a GGUF file does");
  const auto version = cursor.number<std::uint32_t>();
  if (version != 0 && (version & 0xFFFFU) == 0) throw std::runtime_error("it is big-endian GGUF");
  if (version != 2 && version != 3)
    throw std::runtime_error(
        fmt::format("it is GGUF version {}, and only 2 and 3 are known", version));
}

Tensor read_tensor(Cursor& cursor) {
  Tensor tensor{cursor.text(kLongestName)};
  const auto dimensions = cursor.number<std::uint32_t>();
  if (dimensions > kMostDimensions)
    throw std::runtime_error(
        fmt::format("{} claims {} dimensions", mention(tensor.name), dimensions));
  for (std::uint32_t i = 0; i < dimensions; ++i)
    tensor.shape.insert(tensor.shape.begin(), cursor.number<std::uint64_t>());
  const auto id = cursor.number<std::uint32_t>();
  const BlockType* type = std::ranges::find(kTypes, id, &BlockType::id);
  if (type == std::end(kTypes))
    throw std::runtime_error(fmt::format("{} has the unknown dtype {}", mention(tensor.name), id));
  if ((tensor.shape.empty() ? 1 : tensor.shape.back()) % type->elements != 0)
    throw std::runtime_error(
        fmt::format("the rows of {} are no whole blocks of {}", mention(tensor.name), type->name));
  tensor.dtype = type->name;
  tensor.bytes = product_of({product_of(tensor.shape) / type->elements, type->bytes});
  tensor.offset = cursor.number<std::uint64_t>();
  return tensor;
}

std::uint64_t alignment_in(const Json& metadata) {
  const Json& given = lookup(metadata, "general.alignment");
  if (given.is_null()) return 32;
  if (!given.is_number_integer() || as_integer(given) < 1 || as_integer(given) > (1 << 30))
    throw std::runtime_error("its `general.alignment` is impossible");
  return static_cast<std::uint64_t>(as_integer(given));
}

}  // namespace

TensorFile read_gguf(const std::filesystem::path& path) {
  const WeightsFile file(path);
  Cursor cursor(file);
  check_version(cursor);
  const auto tensors = cursor.number<std::uint64_t>();
  const auto keys = cursor.number<std::uint64_t>();
  if (tensors > kMostTensors || keys > kMostKeys) {
    throw std::runtime_error(
        fmt::format("it claims {} and {}, past the limits of 1,000,000 and 4,096",
                    count_of(tensors, "tensor"), count_of(keys, "key")));
  }
  TensorFile read{path};
  for (std::uint64_t i = 0; i < keys; ++i) {
    const std::string key = cursor.text(kLongestName);
    if (find_member(read.metadata, key) != nullptr)
      throw std::runtime_error(fmt::format("the key '{}' is repeated", printable(key)));
    read.metadata[key] = cursor.value(cursor.number<std::uint32_t>());
  }
  for (std::uint64_t i = 0; i < tensors; ++i) read.tensors.push_back(read_tensor(cursor));
  const std::uint64_t alignment = alignment_in(read.metadata);
  const std::uint64_t start = (cursor.position() + alignment - 1) / alignment * alignment;
  for (Tensor& tensor : read.tensors) tensor.offset = start + std::min(tensor.offset, file.size());
  file.check_places(read.tensors);
  return read;
}

}  // namespace ikbench::formats
