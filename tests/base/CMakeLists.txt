ikbench_unit_tests(base SOURCES distribution_test.cpp parameters_test.cpp quantity_test.cpp text_test.cpp USES os types)
