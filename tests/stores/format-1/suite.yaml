name: stored
benchmarks:
  - name: copy
    workload: memory
    with: {op: memcpy, size: 1MiB}
    samples: 6
  - name: pair
    workload: command
    variants:
      old: {run: "true"}
      new: {run: "true again"}
    samples: 8
gates:
  - benchmark: copy
    regression: {metric: bandwidth, tolerance: 90%, noise: 5%}
  - benchmark: pair
    regression: {metric: time, tolerance: 200%}
  - benchmark: copy
    check: bandwidth > 1MB/s
