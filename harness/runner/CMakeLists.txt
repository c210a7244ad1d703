ikbench_layer(runner
  SOURCES case_record.cpp channel.cpp discovery.cpp journal.cpp messages.cpp runner.cpp sampler.cpp
          timed_loop.cpp vetting.cpp worker.cpp worker_main.cpp
  USES core stats evidence
  LINKS benchmark::benchmark)
