ikbench_layer(workloads
  SOURCES builtin.cpp
  USES core platform
  LINKS benchmark::benchmark Threads::Threads)
