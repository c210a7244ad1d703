target_sources(ikbench_workloads PRIVATE
  copies.cpp reader.cpp search.cpp shard_names.cpp shards.cpp weights_load.cpp)
