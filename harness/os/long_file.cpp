#include "harness/os/long_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>

namespace ikbench {

std::shared_ptr<std::FILE> make_scratch_file(const std::string& folder) {
  std::string path = folder + "/.scratch-XXXXXX";
  const Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file) throw_errno("cannot make a file in " + folder);
  ::unlink(path.c_str());
  return as_stream(file);
}

std::shared_ptr<std::FILE> as_stream(const Descriptor& file) {
  const bool writes = (::fcntl(file.get(), F_GETFL) & O_ACCMODE) == O_RDWR;
  std::FILE* stream = ::fdopen(::fcntl(file.get(), F_DUPFD_CLOEXEC, 0), writes ? "r+" : "r");
  if (stream == nullptr) throw_errno("cannot open a file");
  return {stream, [](std::FILE* open) { std::fclose(open); }};
}

void for_each_piece(std::FILE& file,
                    const std::function<void(std::string& piece, off_t at)>& take) {
  constexpr std::size_t kPiece = 1 << 20;
  std::string piece;
  for (off_t at = 0;;) {
    piece.resize(kPiece);
    const ssize_t count = ::pread(::fileno(&file), piece.data(), piece.size(), at);
    if (count < 0) throw_errno("cannot read a file");
    if (count == 0) return;
    piece.resize(static_cast<std::size_t>(count));
    if (const std::size_t end = piece.rfind('\n'); end != piece.npos) piece.resize(end + 1);
    const off_t start = std::exchange(at, at + std::ssize(piece));
    take(piece, start);
  }
}

}  // namespace ikbench
