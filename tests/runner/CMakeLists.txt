ikbench_unit_tests(runner SOURCES messages_test.cpp sampler_test.cpp tally_test.cpp USES types runner)
