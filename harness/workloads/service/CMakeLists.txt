target_sources(ikbench_workloads PRIVATE ports.cpp service.cpp service_log.cpp)
