target_sources(ikbench_workloads PRIVATE load_trace.cpp own_metrics.cpp program_workload.cpp
  server_parameters.cpp)
