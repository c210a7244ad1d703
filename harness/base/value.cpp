#include "harness/base/value.h"

#include <charconv>
#include <limits>
#include <stdexcept>

namespace ikbench {
namespace {

template <typename T, typename Variant>
auto& expect(Variant& data, const char* wanted) {
  auto* found = std::get_if<T>(&data);
  if (found == nullptr) throw std::runtime_error(std::string("a value is not ") + wanted);
  return *found;
}

}  // namespace

Value::Value() = default;
Value::Value(std::nullptr_t) {}
Value::Value(double real) : data_(real) {}
Value::Value(std::string text) : data_(std::move(text)) {}
Value::Value(std::string_view text) : data_(std::string(text)) {}
Value::Value(const char* text) : data_(std::string(text)) {}
Value::Value(List list) : data_(std::move(list)) {}
Value::Value(Map map) : data_(std::move(map)) {}
Value::Value(BigInteger integer) : data_(std::move(integer)) {}
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

void Value::assign_boolean(bool boolean) {
  data_ = boolean;
}

void Value::assign_signed(std::int64_t integer) {
  data_ = integer;
}

void Value::assign_unsigned(std::uint64_t integer) {
  if (integer > static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max())) {
    data_ = BigInteger{std::to_string(integer)};
  } else {
    data_ = static_cast<std::int64_t>(integer);
  }
}

bool Value::is_number() const {
  return type() == Type::Integer || type() == Type::Real || type() == Type::BigInteger;
}

bool Value::boolean() const {
  return expect<bool>(data_, "a boolean");
}

std::int64_t Value::integer() const {
  return expect<std::int64_t>(data_, "an integer");
}

double Value::number() const {
  if (type() == Type::Integer) return static_cast<double>(integer());
  if (type() == Type::BigInteger) {
    double real = std::numeric_limits<double>::infinity();
    std::from_chars(digits().data(), digits().data() + digits().size(), real);
    return real;
  }
  return expect<double>(data_, "a number");
}

const std::string& Value::text() const {
  return expect<std::string>(data_, "text");
}

const std::string& Value::digits() const {
  return expect<BigInteger>(data_, "a big integer").digits;
}

const Value::List& Value::list() const {
  return expect<List>(data_, "a list");
}

Value::List& Value::list() {
  return expect<List>(data_, "a list");
}

const Value::Map& Value::map() const {
  return expect<Map>(data_, "a map");
}

Value::Map& Value::map() {
  return expect<Map>(data_, "a map");
}

std::optional<double> Value::number_or_none() const {
  if (is_null()) return std::nullopt;
  return number();
}

std::optional<std::string> Value::text_or_none() const {
  if (is_null()) return std::nullopt;
  return text();
}

std::vector<std::string> Value::texts() const {
  std::vector<std::string> result;
  if (is_null()) return result;
  for (const Value& item : list()) result.push_back(item.text());
  return result;
}

const Value* Value::find(std::string_view key) const {
  if (!is_map()) return nullptr;
  for (const auto& [name, value] : map()) {
    if (name == key) return &value;
  }
  return nullptr;
}

const Value& Value::operator[](std::string_view key) const {
  static const Value null;
  const Value* found = find(key);
  return found != nullptr ? *found : null;
}

void Value::set(std::string_view key, Value value) {
  if (is_null()) data_ = Map();
  for (auto& [name, existing] : map()) {
    if (name == key) {
      existing = std::move(value);
      return;
    }
  }
  map().emplace_back(key, std::move(value));
}

bool Value::operator==(const Value& other) const {
  return data_ == other.data_;
}

const Value::List& items_of(const Value& value) {
  static const Value::List none;
  return value.is_list() ? value.list() : none;
}

Value text_or_null(const std::string& text) {
  return text.empty() ? Value() : Value(text);
}

}  // namespace ikbench
