# yaml-language-server: $schema=../schemas/suite.v1.json
name: memory
description: Host memory bandwidth on one thread, on all, and on each NUMA node; memcpy by size
vars:
  # Any machine passes these. For a class of machines, put about 80% of a healthy one's figures
  # in a config.
  thread_floor: 1GB/s
  machine_floor: 1GB/s
  node_floor: 1GB/s

defaults:
  warmup: 2
  samples: 15

benchmarks:
  - name: one_thread
    workload: memory
    matrix:
      op: [copy, read, write, triad]

  - name: all_threads
    workload: memory
    with: {threads: all}
    matrix:
      op: [copy, read, write, triad]

  - name: each_node
    workload: memory
    with: {op: triad, threads: all, numa: all}

  - name: memcpy
    workload: memory
    with: {op: memcpy}
    matrix:
      size: {from: 64B, to: 1GiB, times: 4}

gates:
  - name: one thread reaches its floor
    benchmark: one_thread
    check: bandwidth >= ${thread_floor}

  - name: the machine reaches its floor
    benchmark: all_threads
    check: bandwidth >= ${machine_floor}

  - name: every node reaches its floor
    benchmark: each_node
    check: bandwidth >= ${node_floor}
