ikbench_unit_tests(evidence
  SOURCES index_test.cpp json_test.cpp redactor_test.cpp seal_test.cpp store_test.cpp
  USES evidence)

# Programs through which tests/e2e compares us with other implementations.
foreach(program canonicalise store_draft)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE ikbench_evidence)
  ikbench_warnings(${program})
endforeach()
