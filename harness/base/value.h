#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace ikbench {

/// Plain data in the shape of JSON: settings, facts and whatever else has no fixed type.
/// Maps keep their insertion order. Asking for the wrong type throws std::runtime_error.
class Value {
 public:
  using List = std::vector<Value>;
  using Member = std::pair<std::string, Value>;
  using Map = std::vector<Member>;
  /// An integer beyond 64 bits, kept as its digits so that a record's id survives reading.
  struct BigInteger {
    std::string digits;
    bool operator==(const BigInteger&) const = default;
  };
  enum class Type { Null, Boolean, Integer, Real, Text, List, Map, BigInteger };

  Value();
  Value(std::nullptr_t);
  Value(double real);
  Value(std::string text);
  Value(std::string_view text);
  Value(const char* text);
  Value(List list);
  Value(Map map);
  Value(BigInteger integer);
  template <std::integral T>
  Value(T integer) : Value() {
    if constexpr (std::same_as<T, bool>) {
      assign_boolean(integer);
    } else if constexpr (std::signed_integral<T>) {
      assign_signed(integer);
    } else {
      assign_unsigned(integer);
    }
  }
  template <typename T>
  Value(const std::optional<T>& maybe) : Value(maybe ? Value(*maybe) : Value()) {}
  template <typename T>
    requires(!std::same_as<T, Value> && !std::same_as<T, Member>)
  Value(const std::vector<T>& items) : Value(List(items.begin(), items.end())) {}

  Value(const Value& other);
  Value(Value&& other) noexcept;
  Value& operator=(const Value& other);
  Value& operator=(Value&& other) noexcept;
  ~Value();

  Type type() const { return static_cast<Type>(data_.index()); }
  bool is_null() const { return type() == Type::Null; }
  bool is_number() const;
  bool is_text() const { return type() == Type::Text; }
  bool is_list() const { return type() == Type::List; }
  bool is_map() const { return type() == Type::Map; }

  bool boolean() const;
  std::int64_t integer() const;
  /// Any kind of number.
  double number() const;
  const std::string& text() const;
  const std::string& digits() const;
  const List& list() const;
  List& list();
  const Map& map() const;
  Map& map();

  std::optional<double> number_or_none() const;
  std::optional<std::string> text_or_none() const;
  std::vector<std::string> texts() const;

  /// The member called `key`, or nullptr if there is none or this is no map.
  const Value* find(std::string_view key) const;
  /// The member called `key`, or null.
  const Value& operator[](std::string_view key) const;
  /// Adds or replaces a member. Null becomes a map first.
  void set(std::string_view key, Value value);

  bool operator==(const Value& other) const;

 private:
  void assign_boolean(bool boolean);
  void assign_signed(std::int64_t integer);
  void assign_unsigned(std::uint64_t integer);

  std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Map, BigInteger>
      data_;
};

/// For what may be anything: the items of a list, and otherwise none.
const Value::List& items_of(const Value& value);

/// Null for an empty text.
Value text_or_null(const std::string& text);

}  // namespace ikbench
