ikbench_layer(slurm
  SOURCES campaign.cpp commands.cpp node.cpp request.cpp
  USES core platform)
