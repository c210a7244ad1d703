target_sources(ikbench_workloads PRIVATE
  capacity_search.cpp level.cpp level_notes.cpp metrics.cpp parameters.cpp prompts.cpp serve.cpp
  serve_capacity.cpp session.cpp shortfalls.cpp)
