ikbench_unit_tests(fleet SOURCES node_test.cpp request_test.cpp USES fleet)
