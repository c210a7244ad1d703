target_sources(ikbench_workloads PRIVATE command.cpp output_json.cpp)
