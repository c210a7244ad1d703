about: Four H100s on bare metal, below real switches
source: NVIDIA/cuda-samples#357, for the rate
verdict: PASS
link: Gen5 x16
config: h100
host: {peers: fabric, fabric_rate: 370e9}
gpus:
  - count: 4
    pci:
      - {id: "8086:352a", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "1000:c030", max: gen5 x16}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 55e9}
