name: sort
benchmarks:
  - name: sizes
    workload: sort
    matrix:
      count: [1000, 100000]

  - name: algorithms
    workload: sort
    with: {count: 10000}
    variants:
      quick: {algorithm: quick}
      stable: {algorithm: stable}

gates:
  - name: sorting is quick enough
    benchmark: sizes
    check: item_rate >= 100000/s

  - name: stability costs little
    benchmark: algorithms
    regression: {metric: time, tolerance: 400%}
