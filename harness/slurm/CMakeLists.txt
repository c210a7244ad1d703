ikbench_layer(slurm
  SOURCES campaign.cpp commands.cpp
  USES core platform)
