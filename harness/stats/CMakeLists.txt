ikbench_layer(stats
  SOURCES change.cpp mean.cpp quantile.cpp ranks.cpp stopping.cpp student_t.cpp windowed.cpp)
