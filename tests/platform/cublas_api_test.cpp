#include <cublasLt.h>

#include "harness/platform/device/blas_api.h"
#include "tests/platform/same_abi.h"

namespace ikbench::platform::blas::cublas {
namespace {

using Api = blas::Api<"cublasLt">;

static_assert(kSuccess == CUBLAS_STATUS_SUCCESS);
static_assert(kFloat32 == CUDA_R_32F && kFloat16 == CUDA_R_16F && kBrainFloat16 == CUDA_R_16BF);
static_assert(kFloat8 == CUDA_R_8F_E4M3);
static_assert(kCublas.compute_fp32 == CUBLAS_COMPUTE_32F);
static_assert(kCublas.compute_tf32 == CUBLAS_COMPUTE_32F_FAST_TF32);
static_assert(kCublas.attribute_transpose_a == CUBLASLT_MATMUL_DESC_TRANSA);
static_assert(kCublas.transposed == CUBLAS_OP_T);
static_assert(kPreferenceWorkspace == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES);
static_assert(sizeof(Choice) >= sizeof(cublasLtMatmulHeuristicResult_t));
static_assert(offsetof(cublasLtMatmulHeuristicResult_t, algo) == 0);

constexpr const char* kChecked[] = {
    IKBENCH_CHECKED(create, cublasLtCreate),
    IKBENCH_CHECKED(destroy, cublasLtDestroy),
    IKBENCH_CHECKED(create_operation, cublasLtMatmulDescCreate),
    IKBENCH_CHECKED(set_attribute, cublasLtMatmulDescSetAttribute),
    IKBENCH_CHECKED(destroy_operation, cublasLtMatmulDescDestroy),
    IKBENCH_CHECKED(create_layout, cublasLtMatrixLayoutCreate),
    IKBENCH_CHECKED(destroy_layout, cublasLtMatrixLayoutDestroy),
    IKBENCH_CHECKED(create_preference, cublasLtMatmulPreferenceCreate),
    IKBENCH_CHECKED(set_preference, cublasLtMatmulPreferenceSetAttribute),
    IKBENCH_CHECKED(destroy_preference, cublasLtMatmulPreferenceDestroy),
    IKBENCH_CHECKED(choose, cublasLtMatmulAlgoGetHeuristic),
    IKBENCH_CHECKED(multiply, cublasLtMatmul),
};
static_assert(std::size(kChecked) == kFunctionsIn<Api>);

}  // namespace
}  // namespace ikbench::platform::blas::cublas
