about: A Jetson, whose GPU has no PCI address and no NVML. Its rate is assumed
source: ultralytics/ultralytics#20680
verdict: PASS
says: shares the host's memory
libraries: [cuda]
gpus:
  - driver: {model: Orin, memory: 32e9, attachment: integrated, rate: 35e9}
