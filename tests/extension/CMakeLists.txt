# As a user's program. Here the examples get our warnings, and a command for clang-tidy.
add_executable(ikbench-extended workloads.cpp ${PROJECT_SOURCE_DIR}/examples/workload/sort.cpp
               ${PROJECT_SOURCE_DIR}/examples/self-timed/wakeup.cpp)
target_link_libraries(ikbench-extended PRIVATE ikbench::main)
set_target_properties(ikbench-extended PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
ikbench_warnings(ikbench-extended)
