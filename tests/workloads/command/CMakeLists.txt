ikbench_unit_tests(command
  SOURCES command_test.cpp output_json_test.cpp own_metrics_test.cpp
  USES workloads)
target_link_libraries(command_tests PRIVATE benchmark::benchmark GTest::gmock)
