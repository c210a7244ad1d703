target_sources(ikbench_workloads PRIVATE
  command.cpp execution.cpp launch_protocol.cpp launcher.cpp launcher_process.cpp
  lean_child.cpp output_json.cpp own_metrics.cpp program.cpp)
