# yaml-language-server: $schema=../../schemas/suite.v1.json
name: gpu-check
description: The PCIe suite on CUDA, and its agreement with a plain timing of the same copies
include: [../../suites/pcie.yaml]
vars:
  backend: cuda
  # ci/gpu-check sets these to what plain_cuda.c measured, counting each byte once.
  plain_h2d: null
  plain_d2h: null
  plain_d2d: null

benchmarks:
  - name: beside_plain
    workload: device_copy
    with: {backend: cuda, device: 0, size: "${size}"}
    matrix:
      direction: [h2d, d2h, d2d]
    warmup: 3
    samples: 21
    timeout: 60s

gates:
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
