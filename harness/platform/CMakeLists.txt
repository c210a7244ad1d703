ikbench_layer(platform
  SOURCES cpu_name.cpp host.cpp mapping.cpp memory_budget.cpp topology.cpp device/backend.cpp
          device/census.cpp device/cloud_wiring.cpp device/cuda_backend.cpp device/gpu_facts.cpp
          device/hip_backend.cpp device/locality.cpp device/monitor.cpp device/nvml.cpp
          device/nvml_fabric.cpp device/nvml_facts.cpp device/nvml_library.cpp
          device/opencl_backend.cpp device/pci_gpus.cpp device/pci_tree.cpp device/pcie_link.cpp
          device/selection.cpp device/shared_library.cpp storage/caches.cpp storage/direct_io.cpp
          storage/disks.cpp storage/mount.cpp storage/traffic_audit.cpp storage/volume.cpp
          storage/volume_report.cpp storage/zfs.cpp
  USES base os types
  LINKS Threads::Threads ${CMAKE_DL_LIBS})

# The back ends use the same names for the same steps.
set_source_files_properties(device/cuda_backend.cpp device/hip_backend.cpp device/opencl_backend.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
