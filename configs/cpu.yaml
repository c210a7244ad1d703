# For suites/qualify.yaml: a host without GPUs. `ikbench init --from-run` writes floors for its memory
# and disk.
vars:
  backend: cuda # So that no OpenCL driver offers the CPU as a device.
  gpus: 0
  may_lack_gpus: true
