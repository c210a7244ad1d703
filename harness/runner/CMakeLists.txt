ikbench_layer(runner
  SOURCES blocks.cpp case_record.cpp channel.cpp discovery.cpp fixtures.cpp journal.cpp messages.cpp
          pairing.cpp pooling.cpp runner.cpp running_case.cpp sampler.cpp service_keeper.cpp
          sameness.cpp shared_code.cpp tail.cpp tally.cpp timed_loop.cpp vetting.cpp worker.cpp
          worker_main.cpp
  USES core stats evidence
  LINKS benchmark::benchmark)
