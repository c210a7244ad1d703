about: An L40S below QEMU's root port, with ECC off
source: SpareCores/sc-inspector-data, data/vultr/vcg-l40s-16c-180g-48vram
verdict: PASS
link: Gen4 x16
says: ECC is off
gpus:
  - pci:
      - {id: "1b36:000c", max: gen4 x32, current: gen4 x16}
      - {id: "10de:26b9", max: gen4 x16}
    driver: {model: L40S, memory: 48e9, architecture: ampere, virtualisation: 1,
             gen: 4, width: 16, max_gen: 4, max_width: 16, rate: 27.0e9, d2h_rate: 26.4e9, ecc_mode: 0}
