ikbench_layer(analysis
  SOURCES baseline.cpp case_reader.cpp comparison_record.cpp gates_record.cpp likeness.cpp noise.cpp
          outcome.cpp regressions.cpp shared_disks.cpp stored_run.cpp verdicts.cpp
  USES core stats gates evidence
  LINKS PkgConfig::xxhash)
