about: Two MI300Xs in four partitions each, with only the newer error files. The rates are assumed
source: open-mpi/hwloc#701 and ROCm/rocm-systems#11468
verdict: PASS
link: Gen5 x16
gpu_count: 2
backend: hip
host: {peers: fabric, fabric_rate: 48e9}
gpus:
  - count: 2
    pci:
      - {id: "1022:14ab", max: gen5 x16}
      - {id: "1022:1500", max: gen5 x16}
      - {id: "1022:1501", max: gen5 x16}
      - {id: "1002:74a1", max: gen5 x16, class: "0x120000", current_compute_partition: QPX,
         mem_info_vram_total: 206141652992, ras/aca_umc: "ue: 0\nce: 3\nde: 0", ras/aca_xgmi_wafl: "ue: 0\nce: 0\nde: 0"}
    driver: {model: MI300X, memory: 206e9, partitions: 4, rate: 55e9}
