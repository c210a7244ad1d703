ikbench_unit_tests(reporters SOURCES progress_test.cpp report_test.cpp USES core reporters)
target_compile_definitions(reporters_tests PRIVATE GOLDEN="${CMAKE_CURRENT_SOURCE_DIR}/golden")
