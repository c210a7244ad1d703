ikbench_layer(platform
  SOURCES mapping.cpp memory_budget.cpp system_files.cpp topology.cpp
  USES core
  LINKS Threads::Threads)
