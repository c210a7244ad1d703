#include <algorithm>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench {
namespace {

constexpr std::size_t kLongestQuote = 200;

[[noreturn]] void refuse(const std::string& cause) {
  throw std::runtime_error("invalid JSON: " + cause);
}

void refuse_repeated_key(const JsonMembers& members) {
  thread_local std::vector<std::string_view> keys;
  keys.clear();
  for (const auto& member : members) keys.emplace_back(member.first);
  // Any order brings equal keys together, and lengths are the quickest to compare.
  std::ranges::sort(keys, {}, [](std::string_view key) { return std::pair(key.size(), key); });
  const auto repeated = std::ranges::adjacent_find(keys);
  if (repeated == keys.end()) return;
  refuse("the key '" + printable(shorten(*repeated, kLongestQuote)) + "' is repeated");
}

/// Receives nlohmann's SAX events. Its own tree would lose repeated keys and long integers.
class TreeBuilder {
 public:
  Json take() { return std::move(root_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  /// An integer that does not fit 64 bits arrives here too.
  bool number_float(double value, const std::string& literal) {
    const bool integral = literal.find_first_not_of("-0123456789") == std::string::npos;
    return integral ? add(Json::binary({literal.begin(), literal.end()})) : add(value);
  }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const Json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(); }
  bool key(const std::string& name) {
    open_.back().members.emplace_back(name, Json());
    return true;
  }
  bool end_object() {
    refuse_repeated_key(open_.back().members);
    return close(map_of(std::move(open_.back().members)));
  }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool end_array() { return close(std::move(open_.back().items)); }

  static bool parse_error(std::size_t /*offset*/, const std::string& token,
                          const std::exception& error) {
    std::string cause = error.what();
    for (const std::string_view preamble : {"] ", "parse error at "}) {
      const std::size_t at = cause.find(preamble);
      if (at != std::string::npos) cause.erase(0, at + preamble.size());
    }
    // The token may be megabytes long, or part of a secret.
    const std::string quote = "; last read: '" + token + "'";
    if (const std::size_t at = cause.find(quote); at != std::string::npos) {
      cause.erase(at, quote.size());
    }
    refuse(printable(shorten(repair_utf8(cause), kLongestQuote)));
  }

 private:
  /// A list or a map that has not ended yet. Within a map, a key comes before each value.
  struct Container {
    Json::array_t items;
    JsonMembers members;
  };

  bool add(Json value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().members.empty()) {
      open_.back().items.push_back(std::move(value));
    } else {
      open_.back().members.back().second = std::move(value);
    }
    return true;
  }

  bool open() {
    if (open_.size() == kDeepestJson)
      refuse("more than " + std::to_string(kDeepestJson) + " levels of nesting");
    open_.emplace_back();
    return true;
  }

  bool close(Json finished) {
    open_.pop_back();
    return add(std::move(finished));
  }

  std::vector<Container> open_;
  Json root_;
};

}  // namespace

Json parse_json(std::string_view text) {
  // nlohmann takes a NUL for the end of the input.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    refuse("a NUL byte at offset " + std::to_string(at));
  }
  TreeBuilder builder;
  Json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

}  // namespace ikbench
