ikbench_unit_tests(slurm SOURCES node_test.cpp request_test.cpp USES slurm)
