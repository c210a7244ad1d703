ikbench_layer(analysis
  SOURCES baseline.cpp blame.cpp case_reader.cpp comparison_record.cpp coverage.cpp doubts.cpp fleet.cpp
          gates_record.cpp hidden_groups.cpp history.cpp likeness.cpp noise.cpp outcome.cpp
          regressions.cpp shared_disks.cpp siblings.cpp stored_run.cpp verdicts.cpp
  USES core stats gates evidence
  LINKS PkgConfig::xxhash)
