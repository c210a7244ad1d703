# yaml-cpp's target gained its namespace in 0.8.
ikbench_layer(suite
  SOURCES axis.cpp benchmark.cpp binding.cpp complaints.cpp decimal_commas.cpp documents.cpp
          exclusions.cpp expansion.cpp gate.cpp keys.cpp node.cpp outlier.cpp parameter.cpp
          regression.cpp scalar.cpp schema.cpp service.cpp source.cpp suite.cpp variables.cpp
          variants.cpp words.cpp yaml_hints.cpp yaml_reader.cpp
  USES core gates
  LINKS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
