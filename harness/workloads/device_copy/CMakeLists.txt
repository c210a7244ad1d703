target_sources(ikbench_workloads PRIVATE
  buffer.cpp contention.cpp copier.cpp copy_loop.cpp device_copy.cpp link_watch.cpp
  link_report.cpp pcie_report.cpp route.cpp pattern.cpp)
