target_sources(ikbench_workloads PRIVATE
  any_disk.cpp block_order.cpp engine.cpp engine_io_uring.cpp engine_libaio.cpp engine_psync.cpp
  job.cpp job_result.cpp meter.cpp scratch_file.cpp sectors.cpp storage.cpp stream.cpp)
target_link_libraries(ikbench_workloads PRIVATE PkgConfig::liburing ikbench::aio)
