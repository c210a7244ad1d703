about: Four V100S, of which the third has half its lanes. Its rate is assumed
source: SpareCores/sc-inspector-data, data/ovh/t2-180
verdict: FAIL
says: half of the 16 lanes expected
fails: "device:2"
gpus:
  - count: 2
    pci:
      - {id: "10de:1df6", max: gen3 x16}
    driver: {model: V100S, memory: 32e9, architecture: pascal, virtualisation: 1,
             gen: 3, width: 16, max_gen: 3, max_width: 16, rate: 11.9e9}
  - pci:
      - {id: "10de:1df6", max: gen3 x16, current: gen3 x8}
    driver: {model: V100S, memory: 32e9, architecture: pascal, virtualisation: 1,
             gen: 3, width: 8, max_gen: 3, max_width: 16, rate: 6.2e9}
  - pci:
      - {id: "10de:1df6", max: gen3 x16}
    driver: {model: V100S, memory: 32e9, architecture: pascal, virtualisation: 1,
             gen: 3, width: 16, max_gen: 3, max_width: 16, rate: 11.9e9}
