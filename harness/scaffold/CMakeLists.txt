ikbench_layer(scaffold
  SOURCES config_from_run.cpp model_suite.cpp
  USES base records types)
