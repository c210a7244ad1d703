# yaml-language-server: $schema=../schemas/suite.v1.json
name: burn-in
description: Loads every GPU at once for as long as it is told, and then tests their memory
# ikbench run burn-in --set duration=8h
vars:
  duration: 10min
  backend: auto
  dtype: auto
  matrix_size: auto
  memtest_size: auto
  passes: 8 # Of the memory test.
  droop: 30% # How far a GPU may slow as it heats. One with a low power cap loses a good deal.
  lag: 20% # How far it may fall behind others of its model.
  throttling: 0 # 1 lets heat hold a GPU's clocks down.
  hardware_xids: "" # A list of your own, of those that fail a GPU.

defaults:
  with: {backend: "${backend}", hardware_xids: "${hardware_xids}"}

benchmarks:
  - name: burn
    workload: burn
    with: {duration: "${duration}", dtype: "${dtype}", m: "${matrix_size}", n: "${matrix_size}", k: "${matrix_size}"}

  - name: memtest
    workload: device_memtest
    with: {device: all, size: "${memtest_size}", passes: "${passes}"}

gates:
  - {name: no wrong sums, benchmark: burn, check: errors == 0}
  - {name: speed holds, benchmark: burn, check: "droop <= ${droop}"}
  - {name: every GPU keeps up, benchmark: burn, check: "lag <= ${lag}", if_applicable: true}
  - {name: no bad bits, benchmark: memtest, check: errors == 0}

  # Not every device has these counters.
  - {name: no fault is announced, benchmark: burn, check: xids == 0, optional: true}
  - {name: no throttling, benchmark: burn, check: "throttled <= ${throttling}", optional: true}
  - {name: no memory errors when hot, benchmark: burn, check: ecc_errors == 0, optional: true}
  - {name: no errors in the memory test, benchmark: memtest, check: ecc_errors == 0, optional: true}
  - {name: no GPU is lost, benchmark: burn, check: lost_gpus == 0, optional: true}
