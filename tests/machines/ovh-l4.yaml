about: An L4 at x8, on a cloud whose wiring is not known
source: SpareCores/sc-inspector-data, data/ovh/l4-90
verdict: UNPROVEN
says: link=gen4 x8
passes_with: gen4 x8
files:
  /sys/class/dmi/id/product_name: OpenStack Nova
gpus:
  - pci:
      - {id: "10de:27b8", max: gen4 x16, current: gen4 x8}
    driver: {model: L4, memory: 24e9, architecture: ampere, virtualisation: 1,
             gen: 4, width: 8, max_gen: 4, max_width: 16, rate: 13.4e9, d2h_rate: 13.2e9}
