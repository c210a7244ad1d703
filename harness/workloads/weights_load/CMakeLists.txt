target_sources(ikbench_workloads PRIVATE
  reader.cpp search.cpp shard_names.cpp shards.cpp weights_load.cpp)
