add_library(fuzz_targets STATIC targets.cpp)
target_link_libraries(fuzz_targets PUBLIC ikbench_analysis ikbench_reporters ikbench_suite ikbench_workloads)
ikbench_warnings(fuzz_targets)

ikbench_unit_tests(fuzz SOURCES corpus_test.cpp)
target_link_libraries(fuzz_tests PRIVATE fuzz_targets)
target_compile_definitions(fuzz_tests PRIVATE CORPUS="${CMAKE_CURRENT_SOURCE_DIR}/corpus")

# Compiled in every build, so that it cannot rot.
add_library(fuzz_entry OBJECT fuzzer.cpp)
target_link_libraries(fuzz_entry PUBLIC fuzz_targets)
ikbench_warnings(fuzz_entry)

if(IKBENCH_BUILD_FUZZER)
  get_property(layers GLOBAL PROPERTY IKBENCH_LAYERS)
  foreach(layer ${layers})
    target_compile_options(${layer} PRIVATE -fsanitize=fuzzer-no-link)
  endforeach()
  add_executable(fuzzer)
  target_link_libraries(fuzzer PRIVATE fuzz_entry)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
