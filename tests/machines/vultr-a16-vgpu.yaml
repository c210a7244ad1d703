about: A slice of an A16, which shows no link
source: SpareCores/sc-inspector-data, data/vultr/vcg-a16-2c-8g-2vram
verdict: UNPROVEN
says: a virtual GPU does not show its link
passes_with: gen4 x4
gpus:
  - pci:
      - {id: "1b36:000c", max: gen4 x32}
      - {id: "10de:25b6"}
    driver: {model: A16-2Q, memory: 2.1e9, architecture: ampere, virtualisation: 2, rate: 6.4e9, d2h_rate: 6.6e9}
