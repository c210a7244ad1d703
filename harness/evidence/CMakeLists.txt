ikbench_layer(evidence
  SOURCES archive.cpp envelope.cpp identity.cpp redactor.cpp secret_names.cpp secret_patterns.cpp
          staging.cpp store.cpp
  USES core)
