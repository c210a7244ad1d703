ikbench_layer(formats
  SOURCES chat_turns.cpp result_file.cpp csv_records.cpp gbench_json.cpp json_records.cpp loose_json.cpp prompt_file.cpp row.cpp
          saved_json.cpp trace_file.cpp model/architecture.cpp model/footprint.cpp model/gguf.cpp
          model/model_files.cpp model/safetensors.cpp model/settings.cpp model/tensor_file.cpp
          model/tensor_names.cpp
  USES base os types
  LINKS ikbench::csv)
