ikbench_layer(gates
  SOURCES judge.cpp parser.cpp
  USES core stats)
