ikbench_layer(analysis
  SOURCES case_reader.cpp gates_record.cpp outcome.cpp verdicts.cpp
  USES core stats gates evidence)
