ikbench_unit_tests(serving
  SOURCES arrivals_test.cpp chunked_body_test.cpp level_test.cpp reply_test.cpp
  USES workloads)
target_link_libraries(serving_tests PRIVATE GTest::gmock)
