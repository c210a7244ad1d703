ikbench_layer(serving
  SOURCES http/ca_bundle.cpp http/chunked_body.cpp http/client.cpp http/event_stream.cpp
          http/transfer.cpp http/url.cpp llm/answer.cpp llm/calibration.cpp llm/script.cpp llm/metrics_page.cpp
          llm/chunk.cpp llm/dialect.cpp llm/prompt_length.cpp llm/reply.cpp llm/server.cpp
          llm/synthetic_text.cpp llm/transcript.cpp load/arrivals.cpp load/load.cpp
          load/sender.cpp load/shared_load.cpp load/slo.cpp load/varying.cpp
  USES base os types
  LINKS CURL::libcurl simdjson::simdjson)
