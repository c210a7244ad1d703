# For suites/model.yaml: Qwen3-8B on vLLM and one GPU. Give its folder with --set model=PATH.
# The limits are a start, and were not measured.
vars:
  server: [vllm, serve, "${path.model}", --host, 127.0.0.1, --port, "${service.port}", --max-model-len, 8192]
  floor: 40%
  lengths: [128, 1024, 4096]
  users: [1, 8, 32]
  tpot: 100ms
