ikbench_layer(fleet
  SOURCES first_failure.cpp latest_run.cpp record.cpp slurm/campaign.cpp slurm/commands.cpp
          slurm/node.cpp slurm/request.cpp
  USES analysis base evidence os records reporters types)
