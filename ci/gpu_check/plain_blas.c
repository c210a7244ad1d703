// Usage: plain-blas SIZE
//
// Times cuBLASLt's product of two square fp16 matrices on CUDA device 0 in the plainest way, and
// prints the rate. Without that library it prints nothing.

#define _GNU_SOURCE
#include <stdint.h>

#include "plain.h"

enum { WARM_UP_BATCHES = 80, BATCHES = 21, PRODUCTS_IN_A_BATCH = 8 };
enum { FP32 = 0, FP16 = 2, COMPUTE_FP32 = 68, TRANSPOSE_A = 3, WORKSPACE_BYTES = 1 };

static const uint64_t workspace_size = 32 << 20;
static uint64_t size, algorithm[32];
static void *session, *operation, *layout;
static Address a, b, product, workspace;

// With the spread of ikbench's, since the data sets the power, and so the clock.
static Address random_matrix(void) {
  const size_t bytes = size * size * 2;
  uint16_t* entries = malloc(bytes);
  if (entries == NULL) abort();
  for (size_t i = 0; i < size * size; ++i) entries[i] = (uint16_t)((lrand48() & 0x8fff) | 0x3000);
  Address matrix = 0;
  CALL(cuMemAlloc_v2, (Address*, size_t), &matrix, bytes);
  CALL(cuMemcpyHtoDAsync_v2, (Address, const void*, size_t, void*), matrix, entries, bytes, stream);
  CALL(cuStreamSynchronize, (void*), stream);
  free(entries);
  return matrix;
}

static void set_up(void) {
  const int transposed = 1;
  void* preference = NULL;
  int found = 0;
  a = random_matrix();
  b = random_matrix();
  CALL(cuMemAlloc_v2, (Address*, size_t), &product, size * size * 2);
  CALL(cuMemAlloc_v2, (Address*, size_t), &workspace, workspace_size);
  CALL(cublasLtCreate, (void**), &session);
  CALL(cublasLtMatmulDescCreate, (void**, int, int), &operation, COMPUTE_FP32, FP32);
  CALL(cublasLtMatmulDescSetAttribute, (void*, int, const void*, size_t), operation, TRANSPOSE_A,
       &transposed, sizeof transposed);
  CALL(cublasLtMatrixLayoutCreate, (void**, int, uint64_t, uint64_t, uint64_t), &layout, FP16, size,
       size, size);
  CALL(cublasLtMatmulPreferenceCreate, (void**), &preference);
  CALL(cublasLtMatmulPreferenceSetAttribute, (void*, int, const void*, size_t), preference,
       WORKSPACE_BYTES, &workspace_size, sizeof workspace_size);
  CALL(cublasLtMatmulAlgoGetHeuristic,
       (void*, void*, void*, void*, void*, void*, void*, int, void*, int*), session, operation,
       layout, layout, layout, layout, preference, 1, algorithm, &found);
  check("finding an algorithm", found != 1);
}

// In TFLOP/s.
static double time_batch(void) {
  const float one = 1, zero = 0;
  start_timing();
  for (int i = 0; i < PRODUCTS_IN_A_BATCH; ++i) {
    CALL(cublasLtMatmul,
         (void*, void*, const float*, Address, void*, Address, void*, const float*, Address, void*,
          Address, void*, void*, Address, size_t, void*),
         session, operation, &one, a, layout, b, layout, &zero, product, layout, product, layout,
         algorithm, workspace, workspace_size, stream);
  }
  return 2.0 * (double)(size * size * size) * PRODUCTS_IN_A_BATCH / stop_timing() / 1e12;
}

int main(int argc, char** argv) {
  size = argc == 2 ? strtoull(argv[1], NULL, 10) : 0;
  if (size == 0) {
    fputs("usage: plain-blas SIZE\n", stderr);
    return 2;
  }
  if (dlopen("libcublasLt.so.13", RTLD_NOW | RTLD_GLOBAL) == NULL &&
      dlopen("libcublasLt.so.12", RTLD_NOW | RTLD_GLOBAL) == NULL)
    return 0;
  start_cuda();
  set_up();
  double rates[BATCHES];
  for (int batch = 0; batch < WARM_UP_BATCHES; ++batch) time_batch();
  for (int batch = 0; batch < BATCHES; ++batch) rates[batch] = time_batch();
  printf("%.3fTFLOP/s\n", median(rates, BATCHES));
  return 0;
}
