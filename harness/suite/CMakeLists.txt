# yaml-cpp's target gained its namespace in 0.8.
ikbench_layer(suite
  SOURCES expand/base_tree.cpp expand/derived.cpp schema.cpp suite.cpp expand/binding.cpp expand/exclusions.cpp expand/expansion.cpp
          expand/gate.cpp expand/relative_gates.cpp read/axis.cpp read/benchmark.cpp
          read/distribution.cpp read/documents.cpp read/keys.cpp read/parameter.cpp
          read/sampling.cpp read/scalar.cpp read/service.cpp
          read/variables.cpp read/variants.cpp read/words.cpp yaml/decimal_commas.cpp
          yaml/diagnostics.cpp yaml/hints.cpp yaml/node.cpp yaml/reader.cpp yaml/source.cpp
  USES base gates os types
  LINKS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
