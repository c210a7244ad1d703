ikbench_layer(gates
  SOURCES judge.cpp outlier.cpp parser.cpp regression.cpp
  USES core stats)
