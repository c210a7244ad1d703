# yaml-language-server: $schema=../schemas/suite.v1.json
name: quick
description: A first run that needs no GPU, with limits that any healthy machine meets
vars:
  floor: 500MB/s # Try --set floor=10TB/s to see a gate fail.
  start_limit: 250ms

defaults:
  warmup: 2
  samples: 21

benchmarks:
  - name: memory
    workload: memory
    with: {size: 64MiB}
    matrix:
      op: [copy, read, write]

  - name: libc
    workload: memory
    with: {op: memcpy, size: 64MiB}

  - name: process
    workload: command
    with:
      run: ["true"]

gates:
  - name: memory is healthy
    benchmark: memory
    check: bandwidth >= ${floor}

  - name: memcpy is healthy
    benchmark: libc
    check: bandwidth >= ${floor}

  - name: programs start promptly
    benchmark: process
    check: time <= ${start_limit}
