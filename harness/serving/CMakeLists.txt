ikbench_layer(serving
  SOURCES arrivals.cpp calibration.cpp chunk.cpp chunked_body.cpp dialect.cpp event_stream.cpp
          http_client.cpp load.cpp prompt_length.cpp reply.cpp server.cpp server_parameters.cpp
          slo.cpp synthetic_text.cpp transcript.cpp
  USES core
  LINKS CURL::libcurl simdjson::simdjson)
