ikbench_unit_tests(analysis SOURCES blame_test.cpp likeness_test.cpp USES analysis)
