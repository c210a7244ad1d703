// A fake libcublasLt or, with FAKE_HIPBLAS, libhipblaslt. It really multiplies, in floats.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <vector>

#include "tests/fake_drivers/stream.h"

using namespace fake;

namespace {

#ifdef FAKE_HIPBLAS
#define BLAS(name) hipblasLt##name
constexpr int kBadValue = 3, kUnsupported = 7, kFp32 = 2, kTf32 = 6, kTransposeA = 0,
              kTransposed = 112, kFp8 = 1000, kFp8Bias = 8;
#else
#define BLAS(name) cublasLt##name
constexpr int kBadValue = 7, kUnsupported = 15, kFp32 = 68, kTf32 = 77, kTransposeA = 3,
              kTransposed = 1, kFp8 = 28, kFp8Bias = 7;
#endif
constexpr int kFloat = 0;
constexpr int kHalf = 2;
constexpr int kBrain = 14;
constexpr int kExecutionFailed = 13;
constexpr std::uint64_t kAlgorithm = 0xa190;

/// By columns.
struct Layout {
  int type;
  std::uint64_t rows;
  std::uint64_t columns;

  std::size_t entry_size() const { return type == kFloat ? 4 : type == kFp8 ? 1 : 2; }
  std::size_t size() const { return rows * columns * entry_size(); }
};

Handles<int> sessions(1);
/// Whether A is transposed.
Handles<bool> operations(kBadValue);
Handles<Layout> layouts(kBadValue);
Handles<std::uint64_t> preferences(kBadValue);

/// Of a normal number or zero.
float widen(std::uint32_t bits, int exponent_bits, int mantissa_bits, int bias) {
  const auto exponent = static_cast<int>(bits >> mantissa_bits & ((1U << exponent_bits) - 1));
  const auto mantissa = static_cast<float>(bits % (1U << mantissa_bits) + (1U << mantissa_bits));
  const float size = exponent == 0 ? 0 : std::ldexp(mantissa, exponent - bias - mantissa_bits);
  return bits >> (exponent_bits + mantissa_bits) != 0 ? -size : size;
}

std::vector<float> read_matrix(const Layout& layout, const void* address) {
  const Region region = device_region(address, layout.size());
  std::vector<float> values(layout.rows * layout.columns);
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, region.bytes + i * layout.entry_size(), layout.entry_size());
    values[i] = layout.type == kHalf ? widen(bits, 5, 10, 15)
                : layout.type == kFp8
                    ? widen(bits, 4, 3, kFp8Bias)
                    : std::bit_cast<float>(layout.type == kBrain ? bits << 16 : bits);
  }
  // A real GPU is quicker on these, so a benchmark must not use them.
  const auto plain =
      std::ranges::count_if(values, [](float each) { return each == std::round(each); });
  require(plain < std::ssize(values) / 4, kExecutionFailed);
  return values;
}

/// To the nearest, and to zero below the normal halves.
std::uint32_t narrow(float value, int type) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if (type != kHalf) return type == kBrain ? (bits + 0x8000) >> 16 : bits;
  if (std::isnan(value)) return 0x7e00;
  if (std::abs(value) < 0x1p-14F) return 0;
  return (bits >> 16 & 0x8000) | (((bits & 0x7fffffff) + 0x1000 - (112U << 23)) >> 13);
}

bool has_type(int type) {
  return machine().blas_lacks != "all" && (type != kFp8 || machine().blas_lacks != "fp8");
}

}  // namespace

extern "C" {

int BLAS(Create)(void** session) {
  return status_of([&] {
    require(machine().blas_status == 0, static_cast<int>(machine().blas_status));
    *session = sessions.add(0);
  });
}

int BLAS(Destroy)(void* session) {
  return status_of([&] { sessions.remove(session); });
}

int BLAS(MatmulDescCreate)(void** operation, int compute, int scale) {
  return status_of([&] {
    require((compute == kFp32 || compute == kTf32) && scale == kFloat, kBadValue);
    *operation = operations.add(false);
  });
}

int BLAS(MatmulDescSetAttribute)(void* operation, int attribute, const int* value,
                                 std::size_t size) {
  return status_of([&] {
    require(attribute == kTransposeA && size == sizeof *value && *value == kTransposed, kBadValue);
    operations.at(operation) = true;
  });
}

int BLAS(MatmulDescDestroy)(void* operation) {
  return status_of([&] { operations.remove(operation); });
}

int BLAS(MatrixLayoutCreate)(void** layout, int type, std::uint64_t rows, std::uint64_t columns,
                             std::uint64_t stride) {
  return status_of([&] {
    require(type == kFloat || type == kHalf || type == kBrain || type == kFp8, kBadValue);
    require(stride == rows, kBadValue);
    *layout = layouts.add({type, rows, columns});
  });
}

int BLAS(MatrixLayoutDestroy)(void* layout) {
  return status_of([&] { layouts.remove(layout); });
}

int BLAS(MatmulPreferenceCreate)(void** preference) {
  return status_of([&] { *preference = preferences.add(0); });
}

int BLAS(MatmulPreferenceSetAttribute)(void* preference, int attribute, const std::uint64_t* value,
                                       std::size_t size) {
  return status_of([&] {
    require(attribute == 1 && size == sizeof *value, kBadValue);
    preferences.at(preference) = *value;
  });
}

int BLAS(MatmulPreferenceDestroy)(void* preference) {
  return status_of([&] { preferences.remove(preference); });
}

int BLAS(MatmulAlgoGetHeuristic)(void* session, void* operation, void* a_layout, void* b_layout,
                                 void* c_layout, void* d_layout, void* preference, int /*wanted*/,
                                 std::uint64_t* choice, int* found) {
  return status_of([&] {
    sessions.at(session);
    const Layout& a = layouts.at(a_layout);
    const Layout& b = layouts.at(b_layout);
    const Layout& d = layouts.at(d_layout);
    require(operations.at(operation) && has_type(a.type), kUnsupported);
    require(a.type == b.type && d.type == (a.type == kFp8 ? kBrain : a.type) &&
                layouts.at(c_layout).type == d.type,
            kUnsupported);
    require(a.rows == b.rows && a.columns == d.rows && b.columns == d.columns, kBadValue);
    choice[0] = kAlgorithm;
    choice[1] = preferences.at(preference);
    *found = 1;
  });
}

int BLAS(Matmul)(void* session, void* /*operation*/, const float* alpha, const void* a_address,
                 void* a_layout, const void* b_address, void* b_layout, const float* beta,
                 const void* /*c*/, void* /*c_layout*/, void* d_address, void* d_layout,
                 const std::uint64_t* choice, void* workspace, std::size_t workspace_size,
                 void* handle) {
  return status_of([&] {
    sessions.at(session);
    require(*alpha == 1 && *beta == 0 && choice[0] == kAlgorithm && workspace_size >= choice[1],
            kBadValue);
    Stream& stream = *driver_streams().at(handle);
    const Layout& d = layouts.at(d_layout);
    const Region product = device_region(d_address, d.size());
    require(
        product.gpu == &stream.gpu() && device_region(workspace, workspace_size).gpu == product.gpu,
        kExecutionFailed);
    stream.compute([&] {
      const std::vector<float> a = read_matrix(layouts.at(a_layout), a_address);
      const std::vector<float> b = read_matrix(layouts.at(b_layout), b_address);
      const std::uint64_t k = layouts.at(a_layout).rows;
      for (std::uint64_t entry = 0; entry < d.rows * d.columns; ++entry) {
        float sum = 0;
        for (std::uint64_t p = 0; p < k; ++p)
          sum += a[entry % d.rows * k + p] * b[entry / d.rows * k + p];
        const std::uint32_t bits = narrow(stream.gpu().deliver_sum(sum, entry), d.type);
        std::memcpy(product.bytes + entry * d.entry_size(), &bits, d.entry_size());
      }
      return 2 * static_cast<double>(d.rows * d.columns * k) / stream.gpu().blas_flops;
    });
  });
}

}  // extern "C"
