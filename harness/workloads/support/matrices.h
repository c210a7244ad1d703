#pragma once

// Random matrices in each type of number, and the host's check of their product.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "harness/platform/device/blas.h"

namespace ikbench::devices {

/// A sign, an exponent and a mantissa, as in IEEE 754.
struct FloatFormat {
  int exponent_bits;
  int mantissa_bits;
  int bias;

  std::size_t bytes() const {
    return static_cast<std::size_t>(1 + exponent_bits + mantissa_bits) / 8;
  }
  /// For a value that it holds exactly, and that is neither zero nor subnormal.
  std::uint32_t encode(float value) const;
  /// Not for fp8, whose largest exponent is no infinity.
  double decode(std::uint32_t bits) const;
};

struct NumberType {
  const char* name;
  platform::Dtype dtype;
  FloatFormat operand;
  /// The bits of an operand's mantissa that count.
  int precision;
  FloatFormat product;
  /// The error that rounding cannot explain, as ProductCheck measures it.
  double tolerance;
};

std::span<const NumberType> number_types();

/// A is m × k, and B is k × n. Each entry is computed from the seed and its place, so the host
/// keeps neither. It has a random sign and mantissa, and a size from 1/8 to 2, since a GPU is
/// quicker on zeros and small integers.
class Operands {
 public:
  Operands(platform::Shape shape, int precision, std::uint64_t seed)
      : shape_(shape), precision_(precision), seed_(seed) {}

  platform::Shape shape() const { return shape_; }
  float a(std::uint64_t row, std::uint64_t depth) const {
    return entry(2 * (row * shape_.k + depth));
  }
  float b(std::uint64_t column, std::uint64_t depth) const {
    return entry(2 * (column * shape_.k + depth) + 1);
  }

 private:
  float entry(std::uint64_t place) const;

  platform::Shape shape_;
  int precision_;
  std::uint64_t seed_;
};

struct ProductCheck {
  /// Of the entries that were computed again: the difference, over the larger of the true entry
  /// and the root of the sum of its terms' squares. Infinite for one that is no finite number.
  double max_error = 0;
  /// Those beyond the type's tolerance.
  std::uint64_t wrong_entries = 0;
  /// The worst of them, in words.
  std::string worst;
};

/// Sums every row of `product`, which is stored by columns, with random weights. The two rows whose
/// sums are furthest from what the operands give are then computed again, in doubles. So it looks
/// at every entry, at far less than the product's cost (after Freivalds, 1977).
ProductCheck check_product(const Operands& operands, const NumberType& type,
                           std::span<const std::byte> product);

/// "row 3, column 7 is 12.5, and should be -0.25".
std::string describe_entry(std::uint64_t row, std::uint64_t column, double found, double expected);

}  // namespace ikbench::devices
