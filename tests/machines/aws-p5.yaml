about: Two of a p5's Gen5 x16 H100s, below Gen4 x8 ports, whose maxima are assumed
source: Hugging Face's Smol Training Playbook
verdict: PASS
link: Gen4 x8
files:
  /sys/class/dmi/id/product_name: p5.48xlarge
host: {peers: fabric, fabric_rate: 370e9}
gpus:
  - count: 2
    pci:
      - {id: "1d0f:0200", max: gen4 x8}
      - {id: "1d0f:0200", max: gen4 x8}
      - {id: "1d0f:0200", max: gen5 x16}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9, virtualisation: 1,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 14.2e9}
