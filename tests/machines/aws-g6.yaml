about: An L4 that is wired x8, below one of AWS's ports, whose maximum is assumed
source: SpareCores/sc-inspector-data, data/aws/g6.xlarge
verdict: PASS
link: Gen4 x8
files:
  /sys/class/dmi/id/product_name: g6.xlarge
gpus:
  - pci:
      - {id: "1d0f:0200", max: gen4 x8}
      - {id: "10de:27b8", max: gen4 x16, current: gen4 x8}
    driver: {model: L4, memory: 24e9, architecture: ampere, virtualisation: 1,
             gen: 4, width: 8, max_gen: 4, max_width: 16, rate: 13.5e9, d2h_rate: 13.3e9}
