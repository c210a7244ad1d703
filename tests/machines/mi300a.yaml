about: Two MI300As in three partitions each, of which sysfs lists only the first
source: ROCm/legacy-rocm-build#3652 and ROCm/rocm_smi_lib#208
verdict: PASS
says: shares the host's memory
gpu_count: 2
backend: hip
host: {peers: fabric, fabric_rate: 90e9}
gpus:
  - pci:
      - {address: "0000:02:00.0", id: "1002:74a0", class: "0x120000", current_compute_partition: TPX,
         ras/aca_umc: "ue: 0\nce: 0\nde: 0"}
    driver: {model: MI300A, memory: 128e9, partitions: 3, rate: 58e9}
  - pci:
      - {address: "0001:02:00.0", id: "1002:74a0", class: "0x120000", current_compute_partition: TPX,
         ras/aca_umc: "ue: 0\nce: 0\nde: 0"}
    driver: {model: MI300A, memory: 128e9, partitions: 3, rate: 58e9}
