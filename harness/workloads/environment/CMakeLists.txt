target_sources(ikbench_workloads PRIVATE environment.cpp loaded_link.cpp nvlink_report.cpp)
