ikbench_unit_tests(memory
  SOURCES kernel_test.cpp memory_test.cpp placement_test.cpp team_test.cpp
  USES workloads)
target_link_libraries(memory_tests PRIVATE benchmark::benchmark)
