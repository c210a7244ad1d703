ikbench_unit_tests(formats SOURCES gbench_json_test.cpp USES formats)
