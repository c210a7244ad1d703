target_sources(ikbench_workloads PRIVATE pinned_limit.cpp search.cpp)
