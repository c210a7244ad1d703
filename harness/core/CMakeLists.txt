ikbench_layer(core
  SOURCES declaration.cpp descriptor.cpp digest.cpp distribution.cpp json_reader.cpp
          json_writer.cpp quantity.cpp text.cpp value.cpp verdict.cpp workload.cpp
  LINKS nlohmann_json::nlohmann_json OpenSSL::Crypto)
