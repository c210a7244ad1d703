about: Two M60s on a healthy Gen3 host, at 55% of their links
source: SpareCores/sc-inspector-data, data/aws/g3.8xlarge
verdict: PASS
link: Gen3 x16
files:
  /sys/class/dmi/id/product_name: HVM domU
gpus:
  - count: 2
    pci:
      - {id: "10de:13f2", max: gen3 x16}
    driver: {model: M60, memory: 8e9, architecture: pascal, virtualisation: 1,
             gen: 3, width: 16, max_gen: 3, max_width: 16, rate: 8.7e9, d2h_rate: 12.3e9}
