target_sources(ikbench_workloads PRIVATE agreement.cpp quality.cpp tasks.cpp)
