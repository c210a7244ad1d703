target_sources(ikbench_workloads PRIVATE gemm.cpp)
