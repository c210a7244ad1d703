ikbench_unit_tests(device_workloads
  SOURCES matrices_test.cpp opencl_test.cpp pattern_test.cpp search_test.cpp
  USES workloads)
target_link_libraries(device_workloads_tests PRIVATE benchmark::benchmark GTest::gmock)
