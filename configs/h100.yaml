# For suites/qualify.yaml: a host with eight H100s on NVLink. With fewer, add --set gpus=N.
# The floors are those of Azure's node health checks (Azure/azurehpc-health-checks, in conf/) for its
# ND H100 v5 machines. They have not been tried with ikbench on this hardware.
vars:
  backend: cuda
  gpus: 8
  gpu_memory: 78GiB # Of 80 GB.
  link: gen5 x16
  host_floor: 48GB/s
  peer_floor: 335GB/s
  spare_nvlinks: 0
  ecc: 1
  lenient: false
