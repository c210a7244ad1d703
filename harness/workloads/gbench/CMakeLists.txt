target_sources(ikbench_workloads PRIVATE binary.cpp gbench.cpp names.cpp)
