target_sources(ikbench_workloads PRIVATE
  caching.cpp counting.cpp fidelity.cpp integrity.cpp probe.cpp sampling.cpp)
