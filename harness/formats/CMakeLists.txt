ikbench_layer(formats
  SOURCES gbench_json.cpp json_records.cpp loose_json.cpp request_files.cpp saved_json.cpp
          model/architecture.cpp model/footprint.cpp model/gguf.cpp model/model_files.cpp
          model/safetensors.cpp model/settings.cpp model/tensor_file.cpp model/tensor_names.cpp
  USES core)
