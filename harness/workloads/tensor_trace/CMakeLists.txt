target_sources(ikbench_workloads PRIVATE dump.cpp rules.cpp scan.cpp tensor_trace.cpp)
