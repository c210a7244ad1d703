# yaml-language-server: $schema=../schemas/suite.v1.json
name: serving
description: An LLM server's latency under load, and how many users it can take within the limits
vars:
  url: http://127.0.0.1:8000 # --set url=…
  model: "" # Needed where the server has several.
  prompt_tokens: 512
  output_tokens: 128
  # The limits: on the medians in the grid, and on the 95th percentiles in the search.
  ttft: 2s
  tpot: 100ms
  users: [1, 8, 32]
  least_users: 8
  most_users: 1024
  budget: 10min # The longest that a case of the grid sends for.

defaults:
  with:
    url: ${url}
    model: ${model}
    prompt_tokens: ${prompt_tokens}
    output_tokens: ${output_tokens}
    slo: ["ttft.p95 <= ${ttft}", "tpot.p95 <= ${tpot}"]

benchmarks:
  - name: grid
    workload: serve
    tags: [grid]
    budget: ${budget}
    matrix:
      concurrency: ["${users}"]

  - name: users
    workload: serve_capacity
    tags: [capacity]
    with:
      search: {over: concurrency, from: 1, to: "${most_users}"}

gates:
  - name: the first token is prompt
    benchmark: grid
    check: ttft <= ${ttft}

  - name: the rest keep coming
    benchmark: grid
    check: tpot <= ${tpot}

  - name: it takes enough users
    benchmark: users
    check: capacity >= ${least_users}
