ikbench_unit_tests(gbench SOURCES names_test.cpp USES workloads)

foreach(build gbench-specimen gbench-specimen-changed)
  add_executable(${build} specimen.cpp)
  target_link_libraries(${build} PRIVATE benchmark::benchmark)
  set_target_properties(${build} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  ikbench_warnings(${build})
endforeach()
target_compile_definitions(gbench-specimen-changed PRIVATE CHANGED)

# The example's own script builds it too. Here it gets our warnings, and a command for clang-tidy.
add_library(example-regression OBJECT ${PROJECT_SOURCE_DIR}/examples/regression/bench.cpp)
target_link_libraries(example-regression PRIVATE benchmark::benchmark)
ikbench_warnings(example-regression)
