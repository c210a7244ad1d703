about: Two of a GB200's GPUs. Their rates are assumed
source: NVIDIA/nccl, src/graph/xml.cc, for the links
verdict: PASS
link: NVLink-C2C
host: {peers: fabric, fabric_rate: 760e9}
gpus:
  - count: 2
    pci:
      - {id: "10de:22b1", max: gen5 x1}
      - {id: "10de:2941", max: gen5 x1}
    driver: {model: GB200, memory: 198e9, architecture: blackwell,
             gen: 5, width: 1, max_gen: 5, max_width: 1, rate: 190e9, attachment: coherent, c2c_links: 5}
