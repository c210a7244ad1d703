ikbench_layer(gates
  SOURCES equality.cpp judge.cpp outlier.cpp parser.cpp regression.cpp
  USES base stats types)
