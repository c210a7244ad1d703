about: Two H100s, one of them divided by MIG, so that CUDA shows only its instances. The rates are assumed
source: NVIDIA's MIG user guide
verdict: PASS
link: Gen5 x16
config: h100
host: {peers: fabric}
gpus:
  - pci:
      - {id: "8086:352a", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 55e9, mig: 2}
  - pci:
      - {id: "8086:352a", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 55e9, nvlinks_down: 18}
