about: An H100 NVL in a PCI domain of its own, with no port
source: SpareCores/sc-inspector-data, data/azure/Standard_NC40ads_H100_v5
verdict: PASS
link: Gen5 x16
gpus:
  - pci:
      - {id: "10de:2321", max: gen5 x16, address: "0001:00:00.0"}
    driver: {model: H100-NVL, memory: 100e9, virtualisation: 1,
             gen: 5, width: 16, max_gen: 5, max_width: 16, rate: 57.6e9, d2h_rate: 57.3e9, nvlinks: 12, nvlinks_down: 12}
