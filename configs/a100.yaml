# For suites/qualify.yaml: a host with eight A100s on NVLink. With fewer, add --set gpus=N.
# The floors are those of Azure's node health checks (Azure/azurehpc-health-checks, in conf/) for its
# ND A100 v4 machines. They have not been tried with ikbench on this hardware.
vars:
  backend: cuda
  gpus: 8
  gpu_memory: 39GiB # The smaller card has 40 GB; for the larger, 78GiB.
  link: gen4 x16
  host_floor: 21GB/s
  peer_floor: 235GB/s
  spare_nvlinks: 0
  ecc: 1
  lenient: false
