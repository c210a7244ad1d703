ikbench_layer(gates
  SOURCES judge.cpp parser.cpp regression.cpp
  USES core stats)
