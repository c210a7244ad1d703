ikbench_unit_tests(storage
  SOURCES block_order_test.cpp deception_test.cpp job_result_test.cpp meter_test.cpp
          sectors_test.cpp worker_search_test.cpp
  USES workloads)
target_link_libraries(storage_tests PRIVATE GTest::gmock)
