#pragma once

#include <cstddef>
#include <random>
#include <vector>

namespace ikbench::stats {

/// All of a series while it is short, and then a uniform sample of it (Vitter's algorithm R).
template <typename T>
class Reservoir {
 public:
  explicit Reservoir(std::size_t size) : size_(size) {}

  void add(const T& item) {
    if (seen_++ < size_) return items_.push_back(item);
    if (const std::size_t place = random_() % seen_; place < size_) items_[place] = item;
  }

  const std::vector<T>& items() const { return items_; }
  std::vector<T>& items() { return items_; }
  bool is_whole() const { return seen_ <= size_; }

 private:
  std::size_t size_;
  std::size_t seen_ = 0;
  std::vector<T> items_;
  std::mt19937_64 random_;
};

}  // namespace ikbench::stats
