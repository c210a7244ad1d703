about: A GeForce beside a Ryzen's own graphics, which have no runtime. Its rate is assumed
source: fastfetch-cli/fastfetch#1621, for the Ryzen
verdict: PASS
link: Gen4 x16
gpu_count: 1
gpus:
  - pci:
      - {id: "1022:14db", max: gen5 x16, current: gen4 x16}
      - {id: "10de:2684", max: gen4 x16}
    driver: {model: 4090, memory: 25e9, architecture: ampere,
             gen: 4, width: 16, max_gen: 4, max_width: 16, rate: 25e9, ecc_mode: -1}
  - pci:
      - {id: "1022:14dd", max: gen4 x16}
      - {id: "1002:164e", max: gen4 x16, hwmon/hwmon2/in1_label: vddnb, mem_info_vram_total: 536870912}
