ikbench_unit_tests(gates SOURCES gates_test.cpp USES types gates records)
