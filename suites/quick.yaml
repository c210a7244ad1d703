# yaml-language-server: $schema=../schemas/suite.v1.json
name: quick
description: A first run that needs no GPU, with limits that any healthy machine meets
vars:
  floor: 500MB/s # Try --set floor=10TB/s to see a gate fail.
  start_limit: 250ms
  path: any_disk # /var/tmp, or another folder if that is in memory. Or name one on the disk to measure.
  disk_floor: 5MB/s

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

  - name: disk
    workload: storage
    with: {path: "${path}", file_size: 64MiB, queue_depth: 8, duration: 500ms}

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

  - name: the disk can be read
    benchmark: disk
    check: bandwidth >= ${disk_floor}
    optional: true # A machine may have no disk. A `path` that is not on one is still an error.
