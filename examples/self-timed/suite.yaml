name: wakeup
benchmarks:
  - name: naps
    workload: wakeup
    with: {duration: 500ms}
    matrix:
      nap: [100us, 2ms]

gates:
  - name: sleepers wake in time
    benchmark: naps
    check: lateness <= 50ms
