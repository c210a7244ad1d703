# yaml-language-server: $schema=../../schemas/suite.v1.json
name: regression
description: Two builds of one Google Benchmark program, compared in pairs
vars:
  base: null    # the folder of the build to compare with
  change: null  # the folder of the build to judge
benchmarks:
  - name: micro
    workload: gbench
    variants:
      base: {run: "${path.base}/bench"}
      change: {run: "${path.change}/bench"}
    budget: 5s
gates:
  - name: no slower than the base
    benchmark: micro
    regression: {metric: time, tolerance: 3%}
