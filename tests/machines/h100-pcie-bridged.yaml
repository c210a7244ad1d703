about: Two H100 PCIe cards, whose bridges use 12 of their 18 NVLinks. Their rates are assumed
source: public outputs of `nvidia-smi nvlink -s`
verdict: PASS
link: Gen5 x16
host: {peers: fabric, fabric_rate: 260e9}
gpus:
  - count: 2
    pci:
      - {id: "8086:352a", max: gen5 x16}
      - {id: "10de:2331", max: gen5 x16}
    driver: {model: H100-PCIe, memory: 85e9, gen: 5, max_gen: 5, rate: 55e9, nvlinks_down: 6}
