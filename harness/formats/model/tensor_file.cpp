#include "harness/formats/model/tensor_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>

#include "harness/base/text.h"

namespace ikbench::formats {

WeightsFile::WeightsFile(const std::filesystem::path& path)
    : file_(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  struct stat status{};
  if (!file_ || ::fstat(file_.get(), &status) != 0) {
    const std::string cause = std::generic_category().message(errno);
    std::error_code unknown;
    throw std::runtime_error(std::filesystem::is_symlink(path, unknown)
                                 ? "it is a link to a file that cannot be read: " + cause
                                 : "it cannot be read: " + cause);
  }
  if (!S_ISREG(status.st_mode)) throw std::runtime_error("it is not a plain file");
  size_ = static_cast<std::uint64_t>(status.st_size);
  const std::string start = head(32);
  if (start.starts_with("version https://git-lfs"))
    throw std::runtime_error("it is a Git LFS pointer, and not the weights; run `git lfs pull`");
  if (start.starts_with("/annex/objects/"))
    throw std::runtime_error("it is a git-annex pointer, and not the weights");
}

void WeightsFile::read(std::uint64_t offset, void* to, std::size_t count) const {
  for (std::size_t done = 0; done < count;) {
    const ssize_t got = ::pread(file_.get(), static_cast<char*>(to) + done, count - done,
                                static_cast<off_t>(offset + done));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) throw_errno("it cannot be read");
    if (got == 0)
      throw std::runtime_error(fmt::format("it is truncated, at {}", count_of(size_, "byte")));
    done += static_cast<std::size_t>(got);
  }
}

std::string WeightsFile::head(std::size_t count) const {
  std::string bytes(std::min<std::uint64_t>(count, size_), '\0');
  read(0, bytes.data(), bytes.size());
  return bytes;
}

void WeightsFile::check_places(const std::vector<Tensor>& tensors) const {
  std::vector<const Tensor*> sorted;
  for (const Tensor& tensor : tensors) {
    if (tensor.offset > size_ || tensor.bytes > size_ - tensor.offset) {
      throw std::runtime_error(fmt::format("{}{} ends past its {}", kTruncated,
                                           mention(tensor.name), count_of(size_, "byte")));
    }
    if (tensor.bytes > 0) sorted.push_back(&tensor);
  }
  std::ranges::sort(sorted, {}, &Tensor::offset);
  const auto clash = std::ranges::adjacent_find(
      sorted, [](const Tensor* a, const Tensor* b) { return a->offset + a->bytes > b->offset; });
  if (clash == sorted.end()) return;
  throw std::runtime_error(
      fmt::format("{} overlaps {}", mention(clash[0]->name), mention(clash[1]->name)));
}

std::uint64_t product_of(const std::vector<std::uint64_t>& factors) {
  std::uint64_t product = 1;
  for (const std::uint64_t factor : factors) {
    if (__builtin_mul_overflow(product, factor, &product))
      throw std::runtime_error("a tensor's shape is impossibly large");
  }
  return product;
}

std::string mention(std::string_view tensor) {
  return fmt::format("the tensor '{}'", printable(shorten(repair_utf8(tensor), 200)));
}

TensorFile read_tensor_file(const std::filesystem::path& path) {
  try {
    const bool is_gguf =
        to_lower(path.extension().string()) == ".gguf" || WeightsFile(path).head(4) == "GGUF";
    return is_gguf ? read_gguf(path) : read_safetensors(path);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace ikbench::formats
