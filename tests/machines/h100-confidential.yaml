about: An H100 that encrypts its copies. Its rate is assumed
source: NVIDIA/nvbandwidth#69
verdict: PASS
link: Gen5 x16
says: confidential computing is on
host: {confidential: 1, peers: none}
gpus:
  - pci:
      - {id: "10de:2321", max: gen5 x16}
    driver: {model: H100-NVL, memory: 100e9, virtualisation: 1,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 4e9}
