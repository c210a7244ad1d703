# yaml-language-server: $schema=../schemas/suite.v1.json
name: burn-in
description: Loads every GPU at once for as long as it is told, and then tests their memory
# ikbench run burn-in --set duration=8h
vars:
  duration: 10min
  stop_on_error: false
  backend: auto
  device: all # Or the number of one.
  gpus: expected_gpu_count # Or a number, which also catches a GPU that has left the bus.
  needs_gpu: true # false lets OpenCL's CPU device stand in.
  dtype: auto
  matrix_size: auto
  memtest_size: auto
  passes: 8 # Of the memory test.
  droop: 30% # How far a GPU may slow as it heats. One with a low power cap loses a good deal.
  lag: 20% # How far it may fall behind the fastest of its model.
  hot_throttling: error # Or warn, for cards that throttle under a burn by design.
  hardware_xids: "" # A list of your own, of those that fail a GPU.

defaults:
  with: {backend: "${backend}", hardware_xids: "${hardware_xids}"}

benchmarks:
  - name: inventory
    workload: environment

  - name: burn
    workload: burn
    with:
      duration: ${duration}
      stop_on_error: ${stop_on_error}
      devices: ${device}
      dtype: ${dtype}
      m: ${matrix_size}
      n: ${matrix_size}
      k: ${matrix_size}

  - name: memtest
    workload: device_memtest
    with: {device: "${device}", size: "${memtest_size}", passes: "${passes}"}

  # Last, to see what the load has left behind.
  - name: health
    workload: environment
    with: {device: "${device}"}

gates:
  - {name: there is a GPU, benchmark: inventory, check: gpu_count >= 1, if: "${needs_gpu}"}
  - {name: every GPU is there, benchmark: inventory, check: "gpu_count >= ${gpus}"}
  - {name: no wrong sums, benchmark: burn, check: errors == 0}
  - {name: speed holds, benchmark: burn, check: "droop <= ${droop}"}
  - {name: every GPU keeps up, benchmark: burn, check: "lag <= ${lag}", if_applicable: true}
  - {name: no bad bits, benchmark: memtest, check: errors == 0}

  # Not every device has these counters.
  - {name: no fault is announced, benchmark: burn, check: xids == 0, optional: true}
  - {name: no throttling, benchmark: burn, check: throttled == 0, severity: "${hot_throttling}", optional: true}
  - {name: no memory errors when hot, benchmark: burn, check: ecc_errors == 0, optional: true}
  - {name: no errors in the memory test, benchmark: memtest, check: ecc_errors == 0, optional: true}
  - {name: no GPU is lost, benchmark: burn, check: lost_gpus == 0, optional: true}
  - {name: no remap is pending, benchmark: health, check: remap_pending == 0, optional: true}
  - {name: no remap has failed, benchmark: health, check: remap_failed == 0, optional: true}
