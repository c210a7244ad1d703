#include "harness/workloads/support/multiplier.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "harness/platform/memory_budget.h"

namespace ikbench::devices {

void validate_product(const Parameters& parameters, std::vector<Problem>& problems) {
  for (const auto* dimension : {&param::m, &param::n, &param::k}) {
    const std::uint64_t size = parameters[*dimension].value_or(0);
    if (size % 16 == 0) continue;
    problems.push_back({{dimension->name},
                        fmt::format("`{}` must be a multiple of 16", dimension->name),
                        fmt::format("write {} or {}", size / 16 * 16, size / 16 * 16 + 16)});
  }
  const std::string& dtype = parameters[param::dtype];
  if (parameters[param::library] == "none" && dtype != "auto" && dtype != "fp32") {
    problems.push_back({{"dtype"},
                        "our own kernel does only fp32",
                        "write `dtype: fp32`, or leave `library` out"});
  }
}

void Multiplier::choose_method(const platform::Backend& backend, const Parameters& parameters) {
  const platform::DeviceFacts& device = kernels_.device().facts();
  if (parameters[param::library] != "none") {
    auto started = platform::start_blas(backend, kernels_.device(), kernels_.stream());
    if (const auto* missing = std::get_if<Missing>(&started)) {
      if (parameters[param::library] == "vendor") throw Skip(missing->reason);
      no_blas_ = *missing;
    } else {
      blas_ = std::move(std::get<1>(started));
    }
  }
  std::uint64_t usual = blas_ ? 8192 : device.uses_host_memory() ? 1024 : 4096;
  if (device.compute_units < 16) usual = std::min<std::uint64_t>(usual, 2048);
  shape_ = {parameters[param::m].value_or(usual), parameters[param::n].value_or(usual),
            parameters[param::k].value_or(usual)};

  const std::string& asked = parameters[param::dtype];
  using Names = std::vector<std::string>;
  std::optional<std::string> failure;
  for (const std::string& name : asked == "auto" ? Names{"bf16", "fp16", "fp32"} : Names{asked}) {
    type_ = &*std::ranges::find(number_types(), name, &NumberType::name);
    if (blas_ ? !platform::has_dtype(backend, device, type_->dtype) : name != "fp32") continue;
    if (blas_) failure = blas_->plan(type_->dtype, shape_);
    if (!failure) return;
  }
  if (failure) {
    throw Skip(fmt::format("{} cannot do {} on device {}, and a later version may: {}",
                           blas_->name(), type_->name, device.index, *failure));
  }
  throw Inapplicable(blas_ ? fmt::format("device {} has no {}", device.index, type_->name)
                           : no_blas_->reason + ", and our own kernel does only fp32");
}

/// `entry` takes a row of A or a column of B, of which there are `outer`, and a depth.
Array Multiplier::upload(std::uint64_t outer, const auto& entry, FloatFormat format) {
  constexpr std::size_t kPiece = 4 << 20;
  Array array = kernels_.allocate(outer * shape_.k * format.bytes());
  const auto [lines, length] = blas_ ? std::pair(outer, shape_.k) : std::pair(shape_.k, outer);
  const std::size_t line_bytes = length * format.bytes();
  // With room for the last entry's spare bytes.
  std::vector<std::byte> piece(std::min(kPiece, array.bytes) + sizeof(std::uint32_t));
  for (std::uint64_t line = 0; line < lines;) {
    const std::size_t offset = line * line_bytes;
    std::size_t filled = 0;
    for (; line < lines && filled + line_bytes <= kPiece; ++line) {
      for (std::uint64_t place = 0; place < length; ++place, filled += format.bytes()) {
        const std::uint32_t bits = format.encode(blas_ ? entry(line, place) : entry(place, line));
        std::memcpy(&piece[filled], &bits, sizeof bits);
      }
    }
    kernels_.upload(array, offset, piece.data(), filled);
  }
  return array;
}

Multiplier::Multiplier(const platform::Backend& backend, platform::Device& device,
                       const Parameters& parameters, std::uint64_t seed)
    : kernels_(device), chooses_type_(parameters[param::dtype] == "auto") {
  choose_method(backend, parameters);
  const std::size_t product_bytes = shape_.m * shape_.n * type_->product.bytes();
  platform::require_memory(static_cast<double>(product_bytes) *
                           (device.facts().uses_host_memory() ? 3 : 1));
  product_ = kernels_.allocate(product_bytes);
  first_ = kernels_.allocate(product_bytes);

  FloatFormat format = type_->operand;
  if (type_->dtype == platform::Dtype::Fp8 && platform::has_fnuz_fp8(backend, device.facts()))
    ++format.bias;
  const Operands operands(shape_, type_->precision, seed);
  a_ = upload(shape_.m, [&](auto row, auto depth) { return operands.a(row, depth); }, format);
  b_ = upload(shape_.n, [&](auto column, auto depth) { return operands.b(column, depth); }, format);
  check_first_product(operands);
}

void Multiplier::check_first_product(const Operands& operands) {
  kernels_.fill(product_, {.flip = ~Word{0}});  // NaN, in every type.
  enqueue_product({});
  kernels_.copy(first_, product_, {});
  // The first comparison spoils the product, so the second must find it wrong.
  enqueue_comparison({});
  enqueue_comparison({});
  if (kernels_.take_mismatches().words < product_.words() / 2)
    throw std::runtime_error("its comparison of products does not find errors that were planted");

  std::vector<std::byte> bytes(first_.bytes);
  kernels_.download(bytes.data(), first_);
  const ProductCheck check = check_product(operands, *type_, bytes);
  max_error_ = check.max_error;
  wrong_ = {check.wrong_entries, check.worst};
  if (wrong_.count > 0) wrong_.example += ", in the product that all later ones are compared with";
}

double Multiplier::flop() const {
  return 2 * static_cast<double>(shape_.m * shape_.n * shape_.k);
}

std::int64_t Multiplier::most_comparisons() const {
  return static_cast<std::int64_t>((std::uint64_t{1} << 31) / product_.words());
}

void Multiplier::enqueue_product(platform::Marks marks) {
  if (blas_) {
    blas_->enqueue(product_.memory.get(), a_.memory.get(), b_.memory.get(), marks);
  } else {
    kernels_.multiply(product_, a_, b_, shape_, marks);
  }
}

void Multiplier::enqueue_comparison(platform::Marks marks) {
  kernels_.compare_and_spoil(product_, first_, marks);
}

WrongEntries Multiplier::take_wrong_entries() {
  WrongEntries wrong = std::exchange(wrong_, {});
  const Mismatches found = kernels_.take_mismatches();
  wrong.count += found.words;
  if (found.some.empty() || !wrong.example.empty()) return wrong;
  const auto [index, expected, seen] = found.some.front();
  const int bits = 8 * static_cast<int>(type_->product.bytes());
  const int within = std::countr_zero(expected ^ seen) / bits;
  const auto value_in = [&](Word word) {
    return type_->product.decode(static_cast<std::uint32_t>(word >> within * bits));
  };
  const std::uint64_t place = index * (64 / bits) + within;
  wrong.example =
      describe_entry(place % shape_.m, place / shape_.m, value_in(seen), value_in(expected));
  return wrong;
}

void Multiplier::describe(const MetricSpec& flops, Result& result) const {
  const std::string method = blas_ ? blas_->name() : "our own kernel";
  result.metrics[metric::vendor_library] = Exact{blas_ ? 1.0 : 0.0, method};
  result.metrics[metric::max_error] = std::isfinite(max_error_)
                                          ? Reading(Exact{max_error_})
                                          : Missing{"an entry of the product is no finite number"};
  result.effective["dtype"] = type_->name;
  result.effective["m"] = shape_.m;
  result.effective["n"] = shape_.n;
  result.effective["k"] = shape_.k;
  result.effective["blas"] = blas_ ? Json(blas_->path()) : Json();
  add_condition(
      result, "the product",
      fmt::format("{} × {} × {} in {} by {}", shape_.m, shape_.n, shape_.k, type_->name, method));
  result.subject +=
      chooses_type_ ? fmt::format(", {} by {}", type_->name, method) : ", by " + method;
  if (const char* value = std::getenv("NVIDIA_TF32_OVERRIDE"); value != nullptr && blas_) {
    result.effective["NVIDIA_TF32_OVERRIDE"] = value;
    result.limitations.emplace_back("NVIDIA_TF32_OVERRIDE is set, which can swap fp32 and tf32");
  }
  if (!no_blas_) return;
  const std::string note =
      no_blas_->reason + ", so our own kernel ran, which is far slower than a vendor's library";
  result.limitations.push_back(note);
  if (no_blas_->applies) {
    result.doubts.push_back(
        {flops, Verdict::Fail, note + ": install that, or write `library: none` to judge ours"});
  }
}

}  // namespace ikbench::devices
