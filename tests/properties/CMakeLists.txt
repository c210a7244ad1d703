find_package(rapidcheck REQUIRED)
ikbench_unit_tests(properties
  SOURCES expansion_test.cpp expression_test.cpp json_test.cpp quantity_test.cpp stream_test.cpp
  USES gates records serving suite workloads
  ENVIRONMENT "RC_PARAMS=seed=1 max_success=2000")
target_link_libraries(properties_tests PRIVATE rapidcheck)
