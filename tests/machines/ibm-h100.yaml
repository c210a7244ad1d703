about: An H100 below QEMU's emulated switch. Its rate is assumed
source: ibm-cloud-docs/vpc, cn-h100-profile.md
verdict: PASS
link: Gen5 x16
gpus:
  - pci:
      - {id: "1b36:000c", max: gen4 x32, current: gen1 x1}
      - {id: "104c:8232", max: gen1 x1}
      - {id: "104c:8233", max: gen1 x0}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9, virtualisation: 1,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 55e9}
