# yaml-language-server: $schema=../../schemas/suite.v1.json
name: llama
description: Starts llama-server with one slot and with four, and loads each
vars:
  model: null # A GGUF file.
  duration: 10s
  ttft: 2s

benchmarks:
  - name: chat
    workload: serve
    service:
      run: llama-server --model ${model} --port ${service.port} --parallel ${slots} --ctx-size 4096
      ready: /health
    with: {prompt_tokens: 128, output_tokens: 32, duration: "${duration}"}
    matrix:
      slots: [1, 4]
      concurrency: [1, 4]

gates:
  - name: a lone user is answered promptly
    benchmark: chat
    where: {concurrency: 1}
    check: ttft <= ${ttft}
