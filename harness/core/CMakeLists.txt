ikbench_layer(core
  SOURCES declaration.cpp descriptor.cpp distribution.cpp quantity.cpp text.cpp value.cpp
          verdict.cpp workload.cpp
  LINKS nlohmann_json::nlohmann_json OpenSSL::Crypto)
