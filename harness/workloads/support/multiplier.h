#pragma once

// What `gemm` and `burn` share: one matrix product, made again and again on one device.

#include <ikbench/interface.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "harness/workloads/support/device_kernels.h"
#include "harness/workloads/support/matrices.h"

namespace ikbench::devices {

namespace param {
inline const Parameter<std::string> dtype{
    {.name = "dtype",
     .type = ParameterType::Choice,
     .help = "The type of the operands. `auto` is the first of bf16, fp16 and fp32 that the device "
             "and its library have. One that they lack is skipped.",
     .default_value = "auto",
     .keywords = {"auto", "fp32", "tf32", "fp16", "bf16", "fp8"}}};

inline Parameter<std::optional<std::uint64_t>> dimension(const char* name, const char* what) {
  return {{.name = name,
           .type = ParameterType::Integer,
           .help = std::string(what) +
                   ": a multiple of 16. `auto` is 8192 with the vendor's library; with our own "
                   "kernel it is 4096, or 1024 on a device that uses the host's memory. It is at "
                   "most 2048 on a GPU of under 16 multiprocessors.",
           .default_value = "auto",
           .minimum = 16,
           .maximum = 32768,
           .keywords = {"auto"}}};
}
inline const auto m = dimension("m", "The rows of the product");
inline const auto n = dimension("n", "The columns of the product");
inline const auto k = dimension("k", "The terms in each of its sums");

inline const Parameter<std::string> library{
    {.name = "library",
     .type = ParameterType::Choice,
     .help =
         "`vendor` is cuBLASLt or hipBLASLt, and skips the case without it. `none` is our own "
         "kernel, which does only fp32, and is far slower. `auto` takes the first that is there.",
     .default_value = "auto",
     .keywords = {"auto", "vendor", "none"}}};
}  // namespace param

namespace metric {
inline const MetricSpec vendor_library{
    .name = "vendor_library",
    .unit = unit::kCount,
    .help = "1 if the vendor's library made the products, and 0 if our own kernel did."};
inline const MetricSpec max_error{
    "max_error", unit::kRatio, Better::Lower, MetricKind::Exact,
    "The largest error that the host found in the first product, over the size of a usual entry."};
}  // namespace metric

/// Adds what is wrong with the parameters above.
void validate_product(const Parameters& parameters, std::vector<Problem>& problems);

struct WrongEntries {
  /// Neighbours within 8 bytes count once, except in the first product.
  std::uint64_t count = 0;
  /// One of them, in words.
  std::string example;
};

class Multiplier {
 public:
  /// Makes the first product, which the host checks, and which later ones must equal bit for bit.
  /// Throws Skip if the device cannot.
  Multiplier(const platform::Backend& backend, platform::Device& device,
             const Parameters& parameters, std::uint64_t seed);

  /// Of one product.
  double flop() const;
  /// How many may be compared between calls of take_wrong_entries().
  std::int64_t most_comparisons() const;

  void enqueue_product(platform::Marks marks);
  /// Compares the latest product with the first, and spoils it.
  void enqueue_comparison(platform::Marks marks);
  Seconds time_between_marks() { return kernels_.time_between_marks(); }
  /// Those found since the last call. The first call includes the host's check.
  WrongEntries take_wrong_entries();

  /// Adds the metrics above, what was chosen, and what that means for `flops`.
  void describe(const MetricSpec& flops, Result& result) const;

 private:
  void choose_method(const platform::Backend& backend, const Parameters& parameters);
  Array upload(std::uint64_t outer, const auto& entry, FloatFormat format);
  void check_first_product(const Operands& operands);

  Kernels kernels_;
  bool chooses_type_;
  std::unique_ptr<platform::Blas> blas_;
  /// Why not, where one was looked for.
  std::optional<Missing> no_blas_;
  const NumberType* type_ = nullptr;
  platform::Shape shape_;
  Array a_;
  Array b_;
  Array product_;
  Array first_;
  double max_error_ = 0;
  WrongEntries wrong_;
};

}  // namespace ikbench::devices
