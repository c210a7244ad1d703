about: A Radeon in a dock, through a USB4 tunnel that says Gen1 x1. Its rate is assumed
source: ewagner12/all-ways-egpu#37
verdict: UNPROVEN
says: tunnel does not say what it carries
passes_with: gen3 x4
backend: hip
gpus:
  - pci:
      - {id: "1022:14cd", max: gen1 x1}
      - {id: "8086:15ef", max: gen1 x4, current: gen1 x4, removable: removable}
      - {id: "8086:15ef", max: gen3 x4, removable: removable}
      - {id: "1002:1478", max: gen4 x16, current: gen3 x4, removable: removable}
      - {id: "1002:1479", max: gen4 x16, removable: removable}
      - {id: "1002:731f", max: gen4 x16, removable: removable}
    driver: {model: 5700XT, memory: 8e9, rate: 2.7e9}
