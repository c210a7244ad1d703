#pragma once

// What the header of a file of tensors says. The readers never read the tensors themselves, and
// throw std::runtime_error with the file's name and the cause.

#include <ikbench/json.h>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "harness/os/descriptor.h"

namespace ikbench::formats {

/// For a file, and for a whole model.
inline constexpr std::size_t kMostTensors = 1'000'000;

/// In the message for a file whose header is sound, and whose tensors are not all there.
inline constexpr std::string_view kTruncated = "it is truncated: ";

struct Tensor {
  std::string name;
  /// As its format spells it: "BF16", "Q4_K".
  std::string dtype;
  /// Outermost first, so a matrix's rows come first.
  std::vector<std::uint64_t> shape;
  /// From the start of its file.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
};

struct TensorFile {
  std::filesystem::path path;
  std::vector<Tensor> tensors;
  /// GGUF's keys. A text is cut to 4,096 bytes, and a list that is long or holds texts is null.
  Json metadata = Json::object();
};

/// These two throw without naming the file.
TensorFile read_safetensors(const std::filesystem::path& path);
TensorFile read_gguf(const std::filesystem::path& path);
/// Whichever it is, by its first bytes.
TensorFile read_tensor_file(const std::filesystem::path& path);

/// A file that is open for either reader. These throw without naming it.
class WeightsFile {
 public:
  /// Refuses a stand-in that Git LFS or git-annex has left for the real file.
  explicit WeightsFile(const std::filesystem::path& path);

  std::uint64_t size() const { return size_; }
  void read(std::uint64_t offset, void* to, std::size_t count) const;
  /// Up to `count` of its first bytes.
  std::string head(std::size_t count) const;

  /// Throws unless each tensor lies within the file, apart from the others.
  void check_places(const std::vector<Tensor>& tensors) const;

 private:
  Descriptor file_;
  std::uint64_t size_ = 0;
};

/// Throws if it overflows.
std::uint64_t product_of(const std::vector<std::uint64_t>& factors);

/// "the tensor 'name'", safe for a message.
std::string mention(std::string_view tensor);

}  // namespace ikbench::formats
