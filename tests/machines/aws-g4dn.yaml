about: A T4 that is wired x8, with no port above it
source: SpareCores/sc-inspector-data, data/aws/g4dn.xlarge
verdict: PASS
link: Gen3 x8
files:
  /sys/class/dmi/id/product_name: g4dn.xlarge
gpus:
  - pci:
      - {id: "10de:1eb8", max: gen3 x16, current: gen3 x8}
    driver: {model: T4, memory: 16e9, architecture: pascal, virtualisation: 1,
             gen: 3, width: 8, max_gen: 3, max_width: 16, rate: 6.3e9, d2h_rate: 6.6e9}
