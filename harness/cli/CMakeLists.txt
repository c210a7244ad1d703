ikbench_layer(cli
  SOURCES ages.cpp baseline.cpp circumstances.cpp cli.cpp compare.cpp config_from_run.cpp doctor.cpp
          earlier_reports.cpp environment_record.cpp evidence_grammar.cpp evidence_list.cpp
          evidence_prune.cpp evidence_show.cpp evidence_verify.cpp fleet.cpp fleet_grammar.cpp
          fleet_members.cpp fleet_record.cpp gbench_run.cpp github.cpp grammar.cpp history.cpp init.cpp
          hidden_values.cpp latest_run.cpp list.cpp
          model_suite.cpp noise.cpp onsets.cpp option_values.cpp outputs.cpp planning.cpp
          record_parameters.cpp recorded_run.cpp references.cpp report.cpp report_file.cpp
          resumption.cpp run.cpp run_on_slurm.cpp secrets.cpp self_description.cpp shipped.cpp
          terminal.cpp workloads.cpp
  USES core platform formats serving gates suite evidence runner analysis reporters doctor slurm
  LINKS $<BUILD_INTERFACE:CLI11::CLI11> CURL::libcurl)
set_source_files_properties(version.cpp PROPERTIES COMPILE_DEFINITIONS
  "IKBENCH_VERSION=\"${PROJECT_VERSION}\"")
target_sources(ikbench_cli PRIVATE version.cpp)
# GCC 14 raises this inside std::optional<std::string>.
set_source_files_properties(init.cpp PROPERTIES COMPILE_OPTIONS
  $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)

# What a user's program links. Its own workloads join the built-in ones.
ikbench_layer(main SOURCES main.cpp USES cli workloads extension)
add_library(ikbench::main ALIAS ikbench_main)
target_compile_features(ikbench_main INTERFACE cxx_std_17)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_executable(ikbench main.cpp)
target_link_libraries(ikbench PRIVATE ikbench::main)
set_target_properties(ikbench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
ikbench_warnings(ikbench)

# So that the program finds them by name before it is installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ikbench)
foreach(folder suites configs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/ikbench/${folder} SYMBOLIC)
endforeach()
