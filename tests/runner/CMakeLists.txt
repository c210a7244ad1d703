ikbench_unit_tests(runner SOURCES sampler_test.cpp USES types runner)
