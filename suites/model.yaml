# yaml-language-server: $schema=../schemas/suite.v1.json
name: model
description: One model on its server, against the roofline and an SLO, with proof that it did the work
# A config in configs/ fills these in for a model: ikbench run model --config FILE
vars:
  model: null # Its folder or GGUF file.
  server: null # The command that serves ${path.model} on ${service.port}.
  # How to measure the memory that holds the weights.
  meter: device_copy
  metering: {direction: d2d, size: 1GiB}
  devices: 1 # The GPUs that each hold a share of every layer.
  floor: 20% # Of the roofline.
  context: 1024
  kv_dtype: f16
  lengths: [128, 1024] # Of the prompts in the grid.
  output_tokens: 128
  users: [1, 8]
  ttft: 5s
  tpot: 200ms

defaults:
  with: {path: "${model}", output_tokens: "${output_tokens}"}

benchmarks:
  - name: weights
    workload: model
    with: {context: "${context}", kv_dtype: "${kv_dtype}"}

  - name: memory
    workload: ${meter}
    with: ${metering}

  - name: load
    workload: weights_load

  - name: decode
    workload: serve
    service: &server {run: "${server}", ready: /health}
    with: {concurrency: 1, prompt_tokens: "${context}"}

  - name: grid
    workload: serve
    service: *server
    matrix:
      prompt_tokens: ["${lengths}"]
      concurrency: ["${users}"]

  - name: integrity
    workload: serve_integrity
    service: *server

gates:
  - name: decode's share of the roofline
    benchmark: decode
    check: decode_rate * weights.bytes_per_token / (${devices} * memory.bandwidth) >= ${floor}

  - name: the first token is prompt
    benchmark: grid
    check: ttft <= ${ttft}

  - name: the rest keep coming
    benchmark: grid
    check: tpot <= ${tpot}
