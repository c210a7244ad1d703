add_executable(ikbench-scripted main.cpp scripted_loop.cpp scripted_once.cpp misbehave.cpp)
target_link_libraries(ikbench-scripted PRIVATE ikbench_cli ikbench_workloads benchmark::benchmark)
set_target_properties(ikbench-scripted PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
ikbench_warnings(ikbench-scripted)
