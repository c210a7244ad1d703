ikbench_unit_tests(app SOURCES commands_test.cpp option_values_test.cpp USES app workloads)
target_compile_definitions(app_tests PRIVATE STORED="${PROJECT_SOURCE_DIR}/tests/stores/format-1")
