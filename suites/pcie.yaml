# yaml-language-server: $schema=../schemas/suite.v1.json
name: pcie
description: Copies to, from, within and between GPUs, against the link's own limit
vars:
  # 65% of the link's limit from Gen4 on, and 50% before it. That catches a lost generation, or half
  # the lanes. A share such as 80% may take its place.
  floor: healthy_share
  # Name the link, as in `gen5 x16`, to fail a good card in a poor slot too.
  link: auto
  size: 256MiB
  pinnable: 1GiB # The most host memory to try to pin.
  backend: auto
  watch: 5s # How long each link is watched for resent packets. Once one is, for up to a minute.

defaults:
  warmup: 3
  samples: 11
  timeout: 60s

benchmarks:
  - name: pinned
    workload: device_copy
    with: {backend: "${backend}", device: all, link: "${link}", watch: "${watch}"}
    matrix:
      direction: [h2d, d2h]
      size: ["${size}"]
    timeout: 5min

  # Where the cost of a call gives way to the speed of the link.
  - name: sweep
    workload: device_copy
    with: &copies {backend: "${backend}", device: all, link: "${link}"}
    matrix:
      direction: [h2d, d2h]
      size: {from: 4KiB, to: 16MiB, times: 16}

  # Healthy machines differ too much in the next three for one floor to suit them all.
  - name: pageable
    workload: device_copy
    with: {<<: *copies, size: "${size}", host_memory: pageable}
    matrix:
      direction: [h2d, d2h]

  - name: contended
    workload: device_copy
    with: {<<: *copies, size: "${size}", contend: all}
    matrix:
      direction: [h2d, d2h]

  - name: other_routes
    workload: device_copy
    with: {<<: *copies, size: "${size}"}
    matrix:
      direction: [bidirectional, d2d, peer]

  - name: pinning
    workload: pinned_limit
    with: {backend: "${backend}", device: all, cap: "${pinnable}"}

gates:
  - name: link is healthy
    benchmark: pinned
    check: bandwidth >= ${floor} * link_limit
    if_applicable: true # A GPU that shares the host's memory has no link.

  # Not every device has these counters.
  - name: no throttling
    benchmark: pinned
    check: throttled == 0
    optional: true

  - name: no memory errors
    benchmark: pinned
    check: ecc_errors == 0
    optional: true

  - name: few packets are resent
    benchmark: pinned
    check: replay_rate <= replay_limit
    optional: true

  # Each case counts the whole machine's, as it ends.
  - name: no GPU is lost
    benchmark: pinned
    where: {direction: d2h}
    check: lost_gpus == 0
    optional: true
