about: A GH200, joined to its CPU by NVLink-C2C. Its memory is NUMA node 1
source: NVIDIA/nvbandwidth#23
verdict: PASS
link: NVLink-C2C
files:
  /sys/devices/system/node/online: 0-2
  /sys/devices/system/node/node0/cpulist: 0-8191
  /sys/devices/system/node/node0/meminfo: "Node 0 MemTotal: 490000000 kB"
  /sys/devices/system/node/node1/cpulist: ""
  /sys/devices/system/node/node1/meminfo: "Node 1 MemTotal: 97000000 kB"
  /sys/devices/system/node/node2/cpulist: ""
  /sys/devices/system/node/node2/meminfo: "Node 2 MemTotal: 0 kB"
gpus:
  - pci:
      - {id: "10de:22b1", max: gen5 x1, current: gen4 x1}
      - {id: "10de:2342", max: gen5 x1, current: gen4 x1, numa_node: 0}
    driver: {model: GH200, memory: 102e9,
             gen: 4, width: 1, max_gen: 4, max_width: 1, rate: 346e9, d2h_rate: 294e9, attachment: coherent}
