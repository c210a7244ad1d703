#include "harness/workloads/support/matrices.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

namespace ikbench::devices {
namespace {

using platform::Dtype;

constexpr FloatFormat kFp32{8, 23, 127};
constexpr FloatFormat kFp16{5, 10, 15};
constexpr FloatFormat kBf16{8, 7, 127};

/// Each tolerance is about ten times what rounding the product and 32,768 partial sums can give.
/// Tensor cores cut their sums off where others round, and keep fewer bits of them for fp8.
constexpr NumberType kNumberTypes[] = {
    {"fp32", Dtype::Fp32, kFp32, 23, kFp32, 2e-4},  {"tf32", Dtype::Tf32, kFp32, 10, kFp32, 3e-3},
    {"fp16", Dtype::Fp16, kFp16, 10, kFp16, 1e-2},  {"bf16", Dtype::Bf16, kBf16, 7, kBf16, 4e-2},
    {"fp8", Dtype::Fp8, {4, 3, 7}, 3, kBf16, 1e-1},
};

constexpr std::size_t kRowsComputedAgain = 2;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// The product's entries, as doubles.
class Entries {
 public:
  Entries(FloatFormat format, std::span<const std::byte> bytes) : bytes_(bytes) {
    for (std::uint32_t bits = 0; format.bytes() == 2 && bits <= 0xffff; ++bits)
      halves_.push_back(static_cast<float>(format.decode(bits)));
  }

  double operator[](std::size_t place) const {
    return halves_.empty() ? read<float>(place) : halves_[read<std::uint16_t>(place)];
  }

 private:
  template <typename T>
  T read(std::size_t place) const {
    T value;
    std::memcpy(&value, &bytes_[place * sizeof value], sizeof value);
    return value;
  }

  std::span<const std::byte> bytes_;
  std::vector<float> halves_;
};

/// How far each row's weighted sum is from A × (B × weights).
std::vector<double> row_deviations(const Operands& operands, const Entries& product) {
  const auto [m, n, k] = operands.shape();
  std::mt19937_64 random(m + n + k);
  std::uniform_real_distribution<double> size(1, 2);
  std::vector<double> weighted_b(k);
  std::vector<double> rows(m);
  for (std::uint64_t column = 0; column < n; ++column) {
    const double weight = size(random) * (random() % 2 == 0 ? 1 : -1);
    for (std::uint64_t depth = 0; depth < k; ++depth)
      weighted_b[depth] += weight * operands.b(column, depth);
    for (std::uint64_t row = 0; row < m; ++row) rows[row] += weight * product[column * m + row];
  }
  for (std::uint64_t row = 0; row < m; ++row) {
    double rest = rows[row];
    for (std::uint64_t depth = 0; depth < k; ++depth)
      rest -= operands.a(row, depth) * weighted_b[depth];
    rows[row] = std::isfinite(rest) ? std::abs(rest) : kInfinity;
  }
  return rows;
}

}  // namespace

std::uint32_t FloatFormat::encode(float value) const {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const std::uint32_t exponent = (bits >> 23 & 0xff) - 127 + static_cast<std::uint32_t>(bias);
  return (bits >> 31 << exponent_bits | exponent) << mantissa_bits |
         (bits & 0x7fffff) >> (23 - mantissa_bits);
}

double FloatFormat::decode(std::uint32_t bits) const {
  const int largest = (1 << exponent_bits) - 1;
  const int exponent = static_cast<int>(bits >> mantissa_bits) & largest;
  const double fraction = std::ldexp(bits & ((1U << mantissa_bits) - 1), -mantissa_bits);
  double size = std::ldexp(exponent > 0 ? 1 + fraction : fraction, std::max(exponent, 1) - bias);
  if (exponent == largest) size = fraction == 0 ? kInfinity : std::nan("");
  return (bits >> (exponent_bits + mantissa_bits) & 1) != 0 ? -size : size;
}

std::span<const NumberType> number_types() {
  return kNumberTypes;
}

float Operands::entry(std::uint64_t place) const {
  constexpr std::uint64_t kOdd = 0x9e3779b97f4a7c15;
  std::uint64_t hash = (seed_ + place) * kOdd;
  hash = (hash ^ hash >> 32) * kOdd;
  const auto bits = static_cast<std::uint32_t>((hash ^ hash >> 29) * kOdd >> 32);
  // The sign, the two low bits of an exponent from 124 to 127, and the mantissa.
  const std::uint32_t kept = 0x81ffffffU >> (23 - precision_) << (23 - precision_);
  return std::bit_cast<float>((bits & kept) | 124U << 23);
}

ProductCheck check_product(const Operands& operands, const NumberType& type,
                           std::span<const std::byte> product) {
  const auto [m, n, k] = operands.shape();
  const Entries entries(type.product, product);
  const std::vector<double> deviations = row_deviations(operands, entries);
  std::vector<std::uint64_t> rows(m);
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, std::greater(), [&](std::uint64_t row) { return deviations[row]; });

  ProductCheck check;
  std::vector<double> a(k);
  for (const std::uint64_t row : std::span(rows).first(kRowsComputedAgain)) {
    for (std::uint64_t depth = 0; depth < k; ++depth) a[depth] = operands.a(row, depth);
    for (std::uint64_t column = 0; column < n; ++column) {
      double sum = 0;
      double squares = 0;
      for (std::uint64_t depth = 0; depth < k; ++depth) {
        const double term = a[depth] * operands.b(column, depth);
        sum += term;
        squares += term * term;
      }
      const double found = entries[column * m + row];
      const double error = std::isfinite(found)
                               ? std::abs(found - sum) / std::max(std::abs(sum), std::sqrt(squares))
                               : kInfinity;
      if (error > type.tolerance) ++check.wrong_entries;
      if (error <= check.max_error) continue;
      check.max_error = error;
      if (error > type.tolerance) check.worst = describe_entry(row, column, found, sum);
    }
  }
  return check;
}

std::string describe_entry(std::uint64_t row, std::uint64_t column, double found, double expected) {
  return fmt::format("row {}, column {} is {:.9g}, and should be {:.9g}", row, column, found,
                     expected);
}

}  // namespace ikbench::devices
