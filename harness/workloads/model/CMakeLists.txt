target_sources(ikbench_workloads PRIVATE model.cpp)
