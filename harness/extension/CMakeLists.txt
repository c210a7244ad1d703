ikbench_layer(extension SOURCES define.cpp USES base types)
target_link_libraries(ikbench_extension PUBLIC benchmark::benchmark)
