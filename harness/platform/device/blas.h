#pragma once

// Matrix products by a vendor's library, which is no part of the driver and may well be absent.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "harness/platform/device/backend.h"
#include "harness/platform/device/gpu_facts.h"

namespace ikbench::platform {

/// Of the operands. The product has the same, except that it is Bf16 for Fp8.
enum class Dtype { Fp32, Tf32, Fp16, Bf16, Fp8 };

/// An m × k matrix times a k × n one.
struct Shape {
  std::uint64_t m = 0;
  std::uint64_t n = 0;
  std::uint64_t k = 0;
};

/// The library, started on one stream. The device and the stream must outlive it.
class Blas {
 public:
  virtual ~Blas() = default;

  /// "cuBLASLt".
  virtual std::string name() const = 0;
  /// The file that was loaded.
  virtual std::string path() const = 0;
  /// Chooses the algorithm for later products. Gives the reason if the library has none.
  virtual std::optional<std::string> plan(Dtype dtype, Shape shape) = 0;
  /// `a` is stored by rows, and `b` and the product by columns, which is all that fp8 allows.
  virtual void enqueue(void* product, const void* a, const void* b, Marks marks) = 0;
};

/// Missing if the back end has no such library, or none that works on the device.
Known<std::unique_ptr<Blas>> start_blas(const Backend& backend, Device& device, Stream& stream);

/// The libraries must not be asked for a type that a GPU lacks: they may use fp32 without a word.
bool has_dtype(const Backend& backend, const DeviceFacts& device, Dtype dtype);

/// Whether the device's fp8 is AMD's E4M3 FNUZ, and not the usual E4M3.
bool has_fnuz_fp8(const Backend& backend, const DeviceFacts& device);

}  // namespace ikbench::platform
