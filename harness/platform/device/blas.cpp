#include "harness/platform/device/blas.h"

#include <fmt/format.h>

#include "harness/platform/device/blas_api.h"

namespace ikbench::platform {
namespace blas {
namespace {

/// What NVIDIA advises for Hopper, and more than earlier GPUs use.
constexpr std::uint64_t kWorkspace = 32 << 20;

template <SymbolName Prefix>
class LtLibrary final : public Blas {
 public:
  /// Throws Skip if the file is absent, or the library does not start.
  LtLibrary(const std::string& file, const Backend& backend, Device& device, Stream& stream)
      : api_{SharedLibrary({file})},
        is_cuda_(backend.key == "cuda"),
        fp8_(has_fnuz_fp8(backend, device.facts()) ? kFloat8Fnuz : kFloat8),
        device_(device),
        stream_(stream) {
    Session session = nullptr;
    Status status = kSuccess;
    stream_.lend([&](void*) { status = api_.create(&session); }, {});
    // A library that is newer than the driver ends here.
    if (status != kSuccess) throw Skip(fmt::format("{} does not start (error {})", file, status));
    session_ = own(session, api_.destroy);
    // hipBLASLt starts even where it has no code for the GPU.
    if (const auto failure = plan(Dtype::Fp32, {256, 256, 256}))
      throw Skip(fmt::format("{} does not work on this GPU ({})", file, *failure));
  }

  std::string name() const override { return is_cuda_ ? "cuBLASLt" : "hipBLASLt"; }
  std::string path() const override { return api_.library.path(); }

  std::optional<std::string> plan(Dtype dtype, Shape shape) override {
    std::optional<std::string> failure;
    const auto try_to_choose = [&](void*) {
      try {
        choose(dtype, shape);
      } catch (const std::runtime_error& error) {
        failure = error.what();
      }
    };
    stream_.lend(try_to_choose, {});
    return failure;
  }

  void enqueue(void* product, const void* a, const void* b, Marks marks) override {
    const float one = 1;
    const float zero = 0;
    if (!workspace_) workspace_ = allocate_workspace();
    const auto queue = [&](void* stream) {
      call(api_.multiply, session_.get(), operation_.get(), &one, a, a_.get(), b, b_.get(), &zero,
           product, product_.get(), product, product_.get(), &choice_, workspace_.get(), kWorkspace,
           stream);
    };
    stream_.lend(queue, marks);
  }

 private:
  Handle allocate_workspace() const {
    try {
      return device_.allocate(kWorkspace);
    } catch (const OutOfMemory& refusal) {
      throw Skip(fmt::format("device {} has no room for {}'s workspace: {}", device_.facts().index,
                             name(), refusal.what()));
    }
  }

  const Constants& constants() const { return is_cuda_ ? kCublas : kHipblas; }

  template <typename Function, typename... Arguments>
  void call(const Function& function, Arguments... arguments) const {
    const Status status = function(arguments...);
    if (status != kSuccess)
      throw std::runtime_error(fmt::format("{} failed with error {}", Function::kName, status));
  }

  static Handle own(void* object, const auto& destroy) {
    return {object, [destroy](void* owned) { destroy.if_present(owned); }};
  }

  Handle make(const auto& create, const auto& destroy, auto... arguments) const {
    void* object = nullptr;
    call(create, &object, arguments...);
    return own(object, destroy);
  }

  Handle make_layout(int type, std::uint64_t rows, std::uint64_t columns) const {
    return make(api_.create_layout, api_.destroy_layout, type, rows, columns,
                static_cast<std::int64_t>(rows));
  }

  void choose(Dtype dtype, Shape shape) {
    const int type = dtype == Dtype::Fp16   ? kFloat16
                     : dtype == Dtype::Bf16 ? kBrainFloat16
                     : dtype == Dtype::Fp8  ? fp8_
                                            : kFloat32;
    const Constants& own = constants();
    operation_ = make(api_.create_operation, api_.destroy_operation,
                      dtype == Dtype::Tf32 ? own.compute_tf32 : own.compute_fp32, kFloat32);
    call(api_.set_attribute, operation_.get(), own.attribute_transpose_a, &own.transposed,
         sizeof own.transposed);
    a_ = make_layout(type, shape.k, shape.m);
    b_ = make_layout(type, shape.k, shape.n);
    product_ = make_layout(dtype == Dtype::Fp8 ? kBrainFloat16 : type, shape.m, shape.n);
    const Handle preference = make(api_.create_preference, api_.destroy_preference);
    call(api_.set_preference, preference.get(), kPreferenceWorkspace, &kWorkspace,
         sizeof kWorkspace);
    int found = 0;
    call(api_.choose, session_.get(), operation_.get(), a_.get(), b_.get(), product_.get(),
         product_.get(), preference.get(), 1, &choice_, &found);
    if (found == 0) throw std::runtime_error("it has no algorithm");
  }

  Api<Prefix> api_;
  bool is_cuda_;
  int fp8_;
  Device& device_;
  Stream& stream_;
  Handle session_;
  Handle workspace_;
  Handle operation_;
  Handle a_;
  Handle b_;
  Handle product_;
  Choice choice_;
};

template <SymbolName Prefix>
Known<std::unique_ptr<Blas>> start_first_of(const std::vector<std::string>& files,
                                            const Backend& backend, Device& device,
                                            Stream& stream) {
  Missing absence{files.front().substr(0, files.front().find('.')) + " is not installed"};
  for (const std::string& file : files) {
    try {
      return std::make_unique<LtLibrary<Prefix>>(file, backend, device, stream);
    } catch (const Skip& failure) {
      if (!std::string_view(failure.what()).ends_with("not installed"))
        absence.reason = failure.what();
    }
  }
  return absence;
}

}  // namespace
}  // namespace blas

Known<std::unique_ptr<Blas>> start_blas(const Backend& backend, Device& device, Stream& stream) {
  if (backend.key == "cuda") {
    return blas::start_first_of<"cublasLt">(
        {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so.11"}, backend, device, stream);
  }
  if (backend.key != "hip")
    return Missing{backend.title + " has no BLAS library of its own", false};
  // Each belongs to one version of the runtime, and that of version 5 has other constants.
  const int major = std::stoi(backend.version.value());
  if (major < 6) return Missing{"hipBLASLt needs ROCm 6 or later"};
  const std::string file = fmt::format("libhipblaslt.so.{}", major - 6);
  return blas::start_first_of<"hipblasLt">({file, "/opt/rocm/lib/" + file}, backend, device,
                                           stream);
}

bool has_dtype(const Backend& backend, const DeviceFacts& device, Dtype dtype) {
  const int capability = device.compute_capability;
  if (backend.key == "cuda") {
    if (dtype == Dtype::Fp8) return capability >= 89;
    return capability >= 80 || (dtype != Dtype::Tf32 && dtype != Dtype::Bf16);
  }
  const bool is_mi300_or_later = capability == 94 || capability == 95;
  if (dtype == Dtype::Fp8) return is_mi300_or_later || capability >= 120;
  return dtype != Dtype::Tf32 || is_mi300_or_later;
}

bool has_fnuz_fp8(const Backend& backend, const DeviceFacts& device) {
  return backend.key == "hip" && device.compute_capability == 94;
}

}  // namespace ikbench::platform
