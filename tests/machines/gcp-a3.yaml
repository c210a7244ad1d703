about: Eight Gen5 H100s below Google's Gen4 ports
source: SpareCores/sc-inspector-data, data/gcp/a3-highgpu-8g
verdict: PASS
link: Gen4 x16
host: {peers: fabric, fabric_rate: 370e9}
gpus:
  - count: 8
    pci:
      - {id: "1ae0:a010", max: gen4 x16}
      - {id: "10b5:8796", max: gen4 x16}
      - {id: "10b5:8796", max: gen4 x16}
      - {id: "10de:2330", max: gen5 x16, current: gen4 x16}
    driver: {model: H100, memory: 85e9, virtualisation: 1,
             gen: 4, width: 16, max_gen: 4, max_width: 16, rate: 27.7e9, d2h_rate: 28.6e9}
