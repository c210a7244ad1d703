target_sources(ikbench_workloads PRIVATE burn.cpp burner.cpp summary.cpp timeline.cpp)
