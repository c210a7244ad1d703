ikbench_layer(formats
  SOURCES gbench_json.cpp loose_json.cpp
  USES core)
