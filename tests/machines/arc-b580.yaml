about: An Intel card on a Raspberry Pi's single lane. Its rate is assumed
source: geerlingguy/raspberry-pi-pcie-devices#695
verdict: PASS
link: Gen3 x1
set: {host_floor: 500MB/s}
backend: opencl
gpus:
  - pci:
      - {id: "14e4:2712", max: gen3 x1}
      - {id: "8086:e2ff", max: gen4 x8, current: gen3 x1}
      - {id: "8086:e2f0", max: gen1 x1}
      - {id: "8086:e20b", max: gen1 x1, class: "0x030000", driver: xe}
    driver: {model: B580, memory: 12e9, rate: 0.8e9}
