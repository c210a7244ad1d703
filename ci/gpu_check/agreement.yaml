# yaml-language-server: $schema=../../schemas/suite.v1.json
name: gpu-check
description: The PCIe suite and the kernels on CUDA, and their agreement with plain timings
include: [../../suites/pcie.yaml]
vars:
  backend: cuda
  # ci/gpu-check sets these to what plain_cuda.c measured, counting each byte once.
  plain_h2d: null
  plain_d2h: null
  plain_d2d: null
  # And these to what plain_blas.c did.
  has_blas: false
  plain_flops: 0FLOP/s
  matrix_size: 8192
  array_size: auto
  memtest_size: auto
  burn_time: 30s
  read_share: 90% # Of the memory's limit. That is for HBM: GDDR with ECC gives less.

benchmarks:
  - name: beside_plain
    workload: device_copy
    with: {backend: cuda, device: 0, size: "${size}"}
    matrix:
      direction: [h2d, d2h, d2d]
    warmup: 3
    samples: 21
    timeout: 60s

  - name: plain_product
    workload: gemm
    with: &product {backend: cuda, dtype: fp16, m: "${matrix_size}", n: "${matrix_size}", k: "${matrix_size}"}
    warmup: 80
    samples: 21

  - name: gpu_memory
    workload: device_memory
    with: {backend: cuda, size: "${array_size}"}
    matrix:
      op: [read, write, copy, triad]

  - name: memtest
    workload: device_memtest
    with: {backend: cuda, size: "${memtest_size}"}

  - name: gemm
    workload: gemm
    with: {backend: cuda, m: "${matrix_size}", n: "${matrix_size}", k: "${matrix_size}"}
    matrix:
      dtype: [fp32, tf32, bf16, fp8]

  - name: own_gemm
    workload: gemm
    with: {<<: *product, dtype: fp32, library: none}

  - name: burn
    workload: burn
    with: {<<: *product, dtype: auto, duration: "${burn_time}"}
    timeout: 5min

gates:
  - {name: reads near the limit, benchmark: gpu_memory, where: {op: read}, check: "bandwidth >= ${read_share} * memory_limit", if_applicable: true}
  - {name: no bad bits, benchmark: memtest, check: errors == 0}
  - {name: the library's sums are right, benchmark: gemm, check: errors == 0, if_applicable: true}
  - {name: our kernel's sums are right, benchmark: own_gemm, check: errors == 0}
  - {name: no wrong sums when hot, benchmark: burn, check: errors == 0}
  - {name: gemm is not below plain cuBLASLt, benchmark: plain_product, check: "flops >= 97% * ${plain_flops}", if: "${has_blas}"}
  - {name: gemm is not above plain cuBLASLt, benchmark: plain_product, check: "flops <= 103% * ${plain_flops}", if: "${has_blas}"}

  - name: h2d is not below plain CUDA
    benchmark: beside_plain
    where: {direction: h2d}
    check: copy_rate >= 98% * ${plain_h2d}

  - name: h2d is not above plain CUDA
    benchmark: beside_plain
    where: {direction: h2d}
    check: copy_rate <= 102% * ${plain_h2d}

  - name: d2h is not below plain CUDA
    benchmark: beside_plain
    where: {direction: d2h}
    check: copy_rate >= 98% * ${plain_d2h}

  - name: d2h is not above plain CUDA
    benchmark: beside_plain
    where: {direction: d2h}
    check: copy_rate <= 102% * ${plain_d2h}

  - name: d2d is not below plain CUDA
    benchmark: beside_plain
    where: {direction: d2d}
    check: copy_rate >= 95% * ${plain_d2d}

  - name: d2d is not above plain CUDA
    benchmark: beside_plain
    where: {direction: d2d}
    check: copy_rate <= 105% * ${plain_d2d}
