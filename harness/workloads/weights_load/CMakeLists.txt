target_sources(ikbench_workloads PRIVATE reader.cpp search.cpp shards.cpp weights_load.cpp)
