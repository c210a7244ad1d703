ikbench_layer(services
  SOURCES log.cpp ports.cpp service.cpp
  USES base os serving types)
