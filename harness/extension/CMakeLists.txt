ikbench_layer(extension SOURCES defined_loop.cpp definitions.cpp USES base types)
target_include_directories(ikbench_extension PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ikbench_extension PUBLIC benchmark::benchmark)
