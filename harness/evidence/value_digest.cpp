#include "harness/evidence/value_digest.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <system_error>

#include "harness/base/digest.h"
#include "harness/base/json.h"
#include "harness/base/mistake.h"
#include "harness/os/descriptor.h"
#include "harness/os/environment.h"

namespace ikbench::evidence {
namespace {

constexpr std::size_t kShortestKey = 32;
using Bytes = std::array<unsigned char, 32>;

std::string hex_of(const Bytes& bytes) {
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

std::string hmac_of(const std::string& key, std::string_view text) {
  Bytes digest{};
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()),
           reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data(),
           nullptr) == nullptr)
    throw std::runtime_error("OpenSSL cannot compute an HMAC");
  return "sha256:" + hex_of(digest);
}

std::string read_or_make_key(const std::string& path) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0660));
  if (!file) throw_errno("cannot open " + path);
  // Runs that start together agree on one key, where the file system has locks.
  ::flock(file.get(), LOCK_EX);
  std::string key(2 * sizeof(Bytes), '\0');
  const ssize_t got = ::pread(file.get(), key.data(), key.size(), 0);
  if (got < 0) throw_errno("cannot read " + path);
  if (std::cmp_equal(got, key.size())) return key;
  Bytes random{};
  if (RAND_bytes(random.data(), static_cast<int>(random.size())) != 1)
    throw std::runtime_error("OpenSSL cannot make a random key");
  key = hex_of(random);
  write_all(file.get(), key, path);
  return key;
}

std::string key_for(const std::filesystem::path& store) {
  const std::string fix = fmt::format("set {} to a random text of {} characters or more",
                                      kDigestKeyVariable, kShortestKey);
  if (std::string key(environment_variable(kDigestKeyVariable)); !key.empty()) {
    if (key.size() >= kShortestKey) return key;
    throw Mistake(fmt::format("{} is short enough to be guessed", kDigestKeyVariable), fix);
  }
  try {
    return read_or_make_key(store / ".digest-key");
  } catch (const std::system_error& error) {
    throw Mistake(error.what(), fix);
  }
}

}  // namespace

Json ValueDigester::digest(const Json& value, bool is_secret) {
  const std::string text = canonical_json(value);
  if (!is_secret) return Json{{"digest", "sha256:" + sha256_of(text)}};
  if (key_.empty()) key_ = key_for(store_);
  return Json{{"digest", hmac_of(key_, text)}, {"key_id", hmac_of(key_, "the key's id")}};
}

}  // namespace ikbench::evidence
