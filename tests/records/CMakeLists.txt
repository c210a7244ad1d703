ikbench_unit_tests(records SOURCES fields_test.cpp records_test.cpp USES records)
