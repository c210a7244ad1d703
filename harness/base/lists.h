#pragma once

// What the standard library of C++20 leaves to a loop.

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <span>
#include <vector>

namespace ikbench {

/// The first item that equals `value`, or whose `member` does. Null if there is none.
template <typename Member = std::identity>
auto* find_in(auto& items, const auto& value, Member member = {}) {
  const auto found = std::ranges::find(items, value, member);
  return found == std::ranges::end(items) ? nullptr : &*found;
}

/// What `make` gives for each item, converted to T if that is named.
template <typename T = void>
auto list_of(auto&& items, const auto& make) {
  using Made = std::remove_cvref_t<decltype(std::invoke(make, *std::ranges::begin(items)))>;
  std::vector<std::conditional_t<std::is_void_v<T>, Made, T>> list;
  list.reserve(std::ranges::size(items));
  for (auto&& item : items) list.emplace_back(std::invoke(make, item));
  return list;
}

template <typename T>
void append(std::vector<T>& list, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(list));
}

/// The items that share each key, in the order in which the keys first appear.
template <typename T>
std::vector<std::vector<T>> group_by(std::vector<T> items, const auto& key_of) {
  std::map<std::remove_cvref_t<decltype(key_of(items.front()))>, std::size_t> places;
  std::vector<std::vector<T>> groups;
  for (T& item : items) {
    const auto [place, is_new] = places.try_emplace(key_of(item), groups.size());
    (is_new ? groups.emplace_back() : groups[place->second]).push_back(std::move(item));
  }
  return groups;
}

/// The first `most` items, or all if there are no more.
auto first_of(const auto& items, std::size_t most) {
  return std::span(items).first(std::min(std::size(items), most));
}

}  // namespace ikbench
