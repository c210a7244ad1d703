ikbench_layer(core
  SOURCES check.cpp comparison.cpp declaration.cpp descriptor.cpp diagnostic.cpp digest.cpp
          distribution.cpp environment.cpp figure.cpp guardian.cpp interrupt.cpp json_reader.cpp
          json_writer.cpp judged_run.cpp plan.cpp quantity.cpp service.cpp text.cpp value.cpp
          verdict.cpp workload.cpp
  USES stats
  LINKS $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> OpenSSL::Crypto simdjson::simdjson
        Threads::Threads)
