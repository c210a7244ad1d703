about: A Radeon beside a Ryzen's own graphics, which HIP shows too. The rates are assumed
source: ollama/ollama#3088
verdict: PASS
link: Gen4 x16
gpu_count: 1
backend: hip
host: {peers: none}
gpus:
  - pci:
      - {id: "1022:14db", max: gen5 x16, current: gen4 x16}
      - {id: "1002:1478", max: gen4 x16}
      - {id: "1002:1479", max: gen4 x16}
      - {id: "1002:744c", max: gen4 x16, mem_info_vram_total: 25753026560, pcie_replay_count: 0}
    driver: {model: 7900XTX, memory: 25e9, rate: 26e9}
  - pci:
      - {id: "1022:14dd", max: gen4 x16}
      - {id: "1002:164e", max: gen4 x16, hwmon/hwmon2/in1_label: vddnb, mem_info_vram_total: 536870912}
    driver: {model: gfx1036, memory: 0.5e9, rate: 20e9}
