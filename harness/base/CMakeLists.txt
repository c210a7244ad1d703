ikbench_layer(base
  SOURCES diagnostic.cpp digest.cpp json_reader.cpp json_writer.cpp quantity.cpp text.cpp value.cpp
  LINKS $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> OpenSSL::Crypto simdjson::simdjson
        Threads::Threads)
