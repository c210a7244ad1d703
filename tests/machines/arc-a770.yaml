about: An Intel card, whose inner link says Gen1 x1. Its rate is assumed
source: Syllo/nvtop#344
verdict: PASS
link: Gen4 x16
backend: opencl
gpus:
  - pci:
      - {id: "1022:14db", max: gen4 x16}
      - {id: "8086:4fa0", max: gen4 x16}
      - {id: "8086:4fa4", max: gen1 x1}
      - {id: "8086:56a0", max: gen1 x1, class: "0x030000"}
    driver: {model: A770, memory: 16e9, rate: 23e9}
