about: An H100 below QEMU's root port, with no NVML to say that it is passed through. Its rate is assumed
source: qemu/qemu, hw/pci-bridge/gen_pcie_root_port.c
verdict: PASS
link: Gen5 x16
libraries: [cuda]
gpus:
  - pci:
      - {id: "1b36:000c", max: gen4 x32, current: gen4 x16}
      - {id: "10de:2330", max: gen5 x16}
    driver: {model: H100, memory: 85e9, virtualisation: 1,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 55e9}
