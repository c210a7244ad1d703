about: A DGX Spark, whose GPU shares the host's memory and says Gen1 x1. Its rate is assumed
source: Syllo/nvtop#426
verdict: PASS
says: shares the host's memory
gpus:
  - pci:
      - {id: "10de:22d1", max: gen1 x1}
      - {id: "10de:2e12", max: gen1 x1}
    driver: {model: GB10, memory: 128e9, architecture: blackwell,
             gen: 1, width: 1, max_gen: 1, max_width: 1, rate: 59e9, attachment: integrated, ecc_mode: -1}
