ikbench_unit_tests(analysis SOURCES blame_test.cpp comparability_test.cpp USES analysis)
