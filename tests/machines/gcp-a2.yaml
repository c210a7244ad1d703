about: An A100 that says Gen4 x16, below a slower link that the machine hides
source: SpareCores/sc-inspector-data, data/gcp/a2-highgpu-1g
verdict: FAIL
says: the rate fits Gen3 x16
passes_with: gen3 x16
gpus:
  - pci:
      - {id: "10de:20b0"}
    driver: {model: A100, memory: 42e9, architecture: ampere, virtualisation: 1,
             gen: 4, width: 16, max_gen: 4, max_width: 16, rate: 12.3e9, d2h_rate: 13.2e9, nvlinks: 12, nvlinks_down: 12}
