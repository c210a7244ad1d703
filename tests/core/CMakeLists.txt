ikbench_unit_tests(core SOURCES distribution_test.cpp quantity_test.cpp text_test.cpp USES core)
