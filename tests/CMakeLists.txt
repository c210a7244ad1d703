find_package(GTest REQUIRED)
include(GoogleTest)

# One GoogleTest program for each folder of unit tests.
function(ikbench_unit_tests name)
  cmake_parse_arguments(ARG "" "" "SOURCES;USES" ${ARGN})
  list(TRANSFORM ARG_USES PREPEND ikbench_)
  add_executable(${name}_tests ${ARG_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${ARG_USES} GTest::gtest_main)
  ikbench_warnings(${name}_tests)
  gtest_discover_tests(${name}_tests DISCOVERY_MODE PRE_TEST)
endfunction()
