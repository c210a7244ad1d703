#include <simdjson.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

#include "harness/base/json.h"
#include "harness/base/text.h"

namespace ikbench {
namespace {

constexpr std::size_t kLongestQuote = 200;

[[noreturn]] void refuse(const std::string& cause) {
  throw std::runtime_error("invalid JSON: " + cause);
}

void refuse_repeated_key(const Value::Map& members) {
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
  Value take() { return std::move(root_); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  /// An integer that does not fit 64 bits arrives here too.
  bool number_float(double value, const std::string& literal) {
    const bool integral = literal.find_first_not_of("-0123456789") == std::string::npos;
    return integral ? add(Value::BigInteger{literal}) : add(value);
  }
  bool string(const std::string& value) { return add(value); }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }

  bool start_object(std::size_t /*size*/) { return open(Value::Map()); }
  bool key(const std::string& name) {
    open_.back().map().emplace_back(name, Value());
    return true;
  }
  bool end_object() {
    refuse_repeated_key(open_.back().map());
    return close();
  }
  bool start_array(std::size_t /*size*/) { return open(Value::List()); }
  bool end_array() { return close(); }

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
  bool add(Value value) {
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().is_list()) {
      open_.back().list().push_back(std::move(value));
    } else {
      open_.back().map().back().second = std::move(value);
    }
    return true;
  }

  bool open(Value container) {
    if (open_.size() == kDeepestJson) {
      refuse("more than " + std::to_string(kDeepestJson) + " levels of nesting");
    }
    open_.push_back(std::move(container));
    return true;
  }

  bool close() {
    Value finished = std::move(open_.back());
    open_.pop_back();
    return add(std::move(finished));
  }

  std::vector<Value> open_;
  Value root_;
};

Value convert(simdjson::dom::element element, std::size_t depth) {
  using Type = simdjson::dom::element_type;
  if ((element.is_array() || element.is_object()) && depth == kDeepestJson)
    refuse("more than " + std::to_string(kDeepestJson) + " levels of nesting");
  switch (element.type()) {
    case Type::ARRAY: {
      const simdjson::dom::array array = element.get_array().value_unsafe();
      Value::List items;
      items.reserve(array.size());
      for (const simdjson::dom::element item : array) items.push_back(convert(item, depth + 1));
      return items;
    }
    case Type::OBJECT: {
      const simdjson::dom::object object = element.get_object().value_unsafe();
      Value::Map members;
      members.reserve(object.size());
      for (const auto member : object)
        members.emplace_back(member.key, convert(member.value, depth + 1));
      refuse_repeated_key(members);
      return members;
    }
    case Type::INT64: return element.get_int64().value_unsafe();
    case Type::UINT64: return element.get_uint64().value_unsafe();
    case Type::DOUBLE: return element.get_double().value_unsafe();
    case Type::STRING: return element.get_string().value_unsafe();
    case Type::BOOL: return element.get_bool().value_unsafe();
    default: return {};
  }
}

}  // namespace

Value parse_json(std::string_view text) {
  // simdjson is several times as quick, but keeps buffers as large as its largest input, says
  // little of a fault, and refuses long integers.
  constexpr std::size_t kLargestQuickText = 1 << 20;
  thread_local simdjson::dom::parser parser;
  if (simdjson::dom::element root;
      !text.empty() && text.size() <= kLargestQuickText &&
      parser.parse(text.data(), text.size()).get(root) == simdjson::SUCCESS) {
    return convert(root, 0);
  }
  // nlohmann takes a NUL for the end of the input.
  if (const std::size_t at = text.find('\0'); at != std::string_view::npos) {
    refuse("a NUL byte at offset " + std::to_string(at));
  }
  TreeBuilder builder;
  nlohmann::json::sax_parse(text.begin(), text.end(), &builder);
  return builder.take();
}

}  // namespace ikbench
