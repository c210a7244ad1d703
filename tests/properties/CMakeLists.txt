ikbench_unit_tests(properties
  SOURCES expansion_test.cpp expression_test.cpp json_test.cpp quantity_test.cpp stream_test.cpp
  USES gates records serving suite workloads)
