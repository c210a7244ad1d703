# For suites/model.yaml: SmolLM2-135M-Instruct in GGUF, on llama.cpp and the CPU.
# Give the file with --set model=PATH.
vars:
  server: [llama-server, --model, "${path.model}", --port, "${service.port}", --parallel, 4, --ctx-size, 4096]
  meter: memory
  metering: {op: read, threads: all}
  floor: 10%
  context: 512
  lengths: [128, 512]
  output_tokens: 32
  users: [1, 4]
  ttft: 60s
  tpot: 2s
