# For suites/qualify.yaml: a host with eight MI300Xs, not partitioned. With fewer, add --set gpus=N.
# The floors are those of Azure's node health checks (Azure/azurehpc-health-checks, in conf/) for its
# ND MI300X v5 machines. They have not been tried with ikbench on this hardware.
vars:
  backend: hip
  gpus: 8
  gpu_memory: 188GiB # Of 192 GB.
  link: gen5 x16
  host_floor: 48GB/s
  peer_floor: 44GB/s
  lenient: false
