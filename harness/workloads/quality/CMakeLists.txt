target_sources(ikbench_workloads PRIVATE agreement.cpp notation.cpp quality.cpp tasks.cpp)
