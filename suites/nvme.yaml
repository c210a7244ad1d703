# yaml-language-server: $schema=../schemas/suite.v1.json
name: nvme
description: A disk's sequential and random reads, and on request its writes
vars:
  # A folder on the disk, as in --set path=/mnt/nvme, or several: --set 'path=[/mnt/a,/mnt/b]'.
  path: ${cwd}
  # Add mountpoint to catch a disk that was never mounted: --set 'require=[local,mountpoint]'.
  require: [local]
  # Writes wear a drive, so ask for them: --set 'sequential=[read,write]' or
  # --set 'random=[randread,randwrite,randrw]'.
  sequential: [read]
  random: [randread]
  file_size: 4GiB
  duration: 5s
  engine: auto
  # Any working NVMe drive passes these, and a SATA drive fails the first. For a class of machines,
  # put about 80% of a healthy one's figures in a config.
  bandwidth_floor: 700MB/s
  iops_floor: 50000/s
  latency_limit: 500us

defaults:
  workload: storage
  with:
    file_size: ${file_size}
    duration: ${duration}
    engine: ${engine}
    require: ${require}

benchmarks:
  - name: sequential
    with: {block_size: 256KiB, queue_depth: 64}
    matrix:
      path: ["${path}"]
      pattern: ["${sequential}"]

  - name: random
    with: {block_size: 4KiB}
    matrix:
      path: ["${path}"]
      pattern: ["${random}"]
      queue_depth: [1, 32]

gates:
  - name: sequential bandwidth
    benchmark: sequential
    check: bandwidth >= ${bandwidth_floor}

  - name: random IOPS
    benchmark: random
    where: {queue_depth: 32}
    check: iops >= ${iops_floor}

  - name: random latency
    benchmark: random
    where: {queue_depth: 1}
    check: latency <= ${latency_limit}
