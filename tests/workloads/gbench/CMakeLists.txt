ikbench_unit_tests(gbench SOURCES names_test.cpp USES workloads)

add_executable(gbench-specimen specimen.cpp)
target_link_libraries(gbench-specimen PRIVATE benchmark::benchmark)
set_target_properties(gbench-specimen PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
ikbench_warnings(gbench-specimen)
