#include "harness/workloads/tensor_trace/scan.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

namespace ikbench::tensor_trace {
namespace {

constexpr std::size_t kPiece = 1 << 16;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr const char* kNotFinite = "only one of them has NaN or infinity there";

/// IEEE 754's binary16: a sign, five bits of exponent and ten of fraction.
float from_half(std::uint16_t half) {
  const std::uint32_t rest = half & 0x7FFFU;
  // Moving the bits and scaling by the difference of the two biases is right for subnormals too.
  const float magnitude = rest >= 0x7C00U ? std::bit_cast<float>(0x7F800000U | (rest << 13U))
                                          : std::bit_cast<float>(rest << 13U) * 0x1p112F;
  return (half & 0x8000U) != 0 ? -magnitude : magnitude;
}

class Reader {
 public:
  explicit Reader(const Step& step)
      : step_(step),
        file_(step.file),
        left_(formats::product_of(step.tensor.shape)),
        offset_(step.tensor.offset) {}

  /// Empty at the end.
  std::span<const double> next() {
    values_.resize(std::min<std::uint64_t>(left_, kPiece));
    left_ -= values_.size();
    const std::string& dtype = step_.tensor.dtype;
    if (dtype == "F64") {
      fill<double>([](double value) { return value; });
    } else if (dtype == "F32") {
      fill<float>([](float value) { return value; });
    } else if (dtype == "F16") {
      fill<std::uint16_t>(from_half);
    } else {
      fill<std::uint16_t>([](std::uint32_t upper) { return std::bit_cast<float>(upper << 16U); });
    }
    return values_;
  }

 private:
  template <typename Stored, typename Convert>
  void fill(const Convert& convert) {
    bytes_.resize(values_.size() * sizeof(Stored));
    file_.read(offset_, bytes_.data(), bytes_.size());
    offset_ += bytes_.size();
    for (std::size_t i = 0; i < values_.size(); ++i) {
      Stored stored{};
      std::memcpy(&stored, bytes_.data() + i * sizeof stored, sizeof stored);
      values_[i] = convert(stored);
    }
  }

  const Step& step_;
  formats::WeightsFile file_;
  std::uint64_t left_;
  std::uint64_t offset_;
  std::vector<char> bytes_;
  std::vector<double> values_;
};

class Summary {
 public:
  void add(std::span<const double> values) {
    for (const double value : values) {
      if (!std::isfinite(value)) {
        (std::isnan(value) ? found_.has_nan : found_.has_infinity) = true;
        continue;
      }
      // Sums about the first value keep the deviation of a tensor that lies far from zero.
      if (count_++ == 0) origin_ = value;
      sum_ += value - origin_;
      squares_ += (value - origin_) * (value - origin_);
      minimum_ = std::min(minimum_, value);
      maximum_ = std::max(maximum_, value);
    }
  }

  Statistics result() const {
    if (count_ == 0) return found_;
    const double shift = sum_ / static_cast<double>(count_);
    return {minimum_,
            maximum_,
            std::max(std::abs(minimum_), std::abs(maximum_)),
            origin_ + shift,
            std::sqrt(std::max(0.0, squares_ / static_cast<double>(count_) - shift * shift)),
            found_.has_nan,
            found_.has_infinity};
  }

 private:
  Statistics found_;
  std::uint64_t count_ = 0;
  double origin_ = 0;
  double sum_ = 0;
  double squares_ = 0;
  double minimum_ = kInfinity;
  double maximum_ = -kInfinity;
};

/// Against a reference of zeros, any difference is all of it.
double share_of(double gap, double scale) {
  return gap == 0 ? 0 : scale == 0 ? 1 : gap / scale;
}

/// Each row has a scale of its own, since a few tokens have activations thousands of times the
/// rest's, which would hide any fault in those.
class Comparison {
 public:
  explicit Comparison(std::uint64_t row_length) : row_length_(row_length) {}

  /// A piece may end within a row.
  void add(std::span<const double> own, std::span<const double> theirs) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (std::isfinite(theirs[i])) scale_ = std::max(scale_, std::abs(theirs[i]));
      if (const double gap = std::abs(own[i] - theirs[i]); std::isfinite(gap)) {
        gap_ = std::max(gap_, gap);
      } else if (!found_.mismatch && own[i] != theirs[i] &&
                 !(std::isnan(own[i]) && std::isnan(theirs[i]))) {
        found_.mismatch = kNotFinite;
      }
      if (++column_ == row_length_) end_row();
    }
  }

  const Difference& result() const { return found_; }

 private:
  void end_row() {
    found_.largest = std::max(found_.largest, gap_);
    if (const double share = share_of(gap_, scale_); share > found_.relative) {
      found_.relative = share;
      found_.row = row_;
    }
    ++row_;
    column_ = 0;
    gap_ = scale_ = 0;
  }

  std::uint64_t row_length_;
  std::uint64_t row_ = 0;
  std::uint64_t column_ = 0;
  double gap_ = 0;
  double scale_ = 0;
  Difference found_;
};

Difference compare(const Statistics& own, const Statistics& theirs) {
  Difference difference;
  if (own.has_nan != theirs.has_nan || own.has_infinity != theirs.has_infinity)
    difference.mismatch = kNotFinite;
  for (const auto figure : {&Statistics::minimum, &Statistics::maximum, &Statistics::magnitude,
                            &Statistics::mean, &Statistics::deviation}) {
    if (own.*figure && theirs.*figure)
      difference.largest =
          std::max(difference.largest, std::abs(*(own.*figure) - *(theirs.*figure)));
  }
  difference.relative = share_of(difference.largest, theirs.magnitude.value_or(0));
  return difference;
}

/// One engine keeps a batch of one where another drops it.
std::vector<std::uint64_t> squeezed(std::vector<std::uint64_t> shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

bool can_scan(const std::string& dtype) {
  return dtype == "F32" || dtype == "F16" || dtype == "BF16" || dtype == "F64";
}

void scan(Step& step) {
  if (step.file.empty()) return;
  Reader reader(step);
  Summary summary;
  for (auto piece = reader.next(); !piece.empty(); piece = reader.next()) summary.add(piece);
  step.statistics = summary.result();
}

Difference scan_against(Step& step, Step reference) {
  const std::vector<std::uint64_t> shape = squeezed(step.tensor.shape);
  if (shape != squeezed(reference.tensor.shape)) {
    scan(step);
    return {.mismatch = fmt::format("its shape is [{}], and the reference's [{}]",
                                    fmt::join(step.tensor.shape, ", "),
                                    fmt::join(reference.tensor.shape, ", "))};
  }
  if (step.file.empty() || reference.file.empty()) {
    scan(step);
    scan(reference);
    return compare(step.statistics, reference.statistics);
  }
  Reader own(step);
  Reader theirs(reference);
  Summary summary;
  Comparison comparison(shape.empty() ? 1 : shape.back());
  for (auto piece = own.next(); !piece.empty(); piece = own.next()) {
    summary.add(piece);
    comparison.add(piece, theirs.next());
  }
  step.statistics = summary.result();
  return comparison.result();
}

}  // namespace ikbench::tensor_trace
