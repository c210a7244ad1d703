ikbench_layer(formats
  SOURCES gbench_json.cpp json_records.cpp loose_json.cpp request_files.cpp
  USES core)
