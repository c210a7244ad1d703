about: Eight GPUs under gVisor, which has no PCI bus. Their model and rates are assumed
source: google/gvisor#14407
verdict: PASS
link: Gen5 x16
says: gVisor hides
files:
  /proc/sys/kernel/osrelease: 4.19.0-gvisor
host: {peers: fabric, fabric_rate: 370e9}
gpus:
  - driver: &h100 {address: "0000:19:00.0", model: H100, memory: 85e9, gen: 5, max_gen: 5, rate: 55e9}
  - driver: {<<: *h100, address: "0000:3b:00.0"}
  - driver: {<<: *h100, address: "0000:4c:00.0"}
  - driver: {<<: *h100, address: "0000:5d:00.0"}
  - driver: {<<: *h100, address: "0000:9b:00.0"}
  - driver: {<<: *h100, address: "0000:bb:00.0"}
  - driver: {<<: *h100, address: "0000:cb:00.0"}
  - driver: {<<: *h100, address: "0000:db:00.0"}
